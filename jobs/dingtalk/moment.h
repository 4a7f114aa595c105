/* moment.h: dates and times of day as people type them and sheets show them. They have no zone.
 * Pure. */
#pragma once

#include "base/calendar.h"

struct moment {
    struct civil civil; /* What is not written is 0. */
    bool has_date, has_time, has_seconds;
};

enum moment_verdict {
    MOMENT_OK,
    MOMENT_UNREADABLE, /* It does not look like a date or a time; all the others do. */
    MOMENT_AMBIGUOUS,  /* 3/4/2026 */
    MOMENT_NO_YEAR,    /* 8月20日 */
    MOMENT_SHORT_YEAR, /* 26/3/5 */
    MOMENT_NO_DAY,     /* 2026年3月 */
    MOMENT_NO_SUCH_DAY,
    MOMENT_NO_SUCH_TIME,
    MOMENT_FRACTION, /* 9:07:00.25 */
    MOMENT_ZONED,    /* 2026-03-05T09:07:00Z */
};

/* Reads folded text: a date, a time, or both. */
enum moment_verdict moment_read(const char *text, struct moment *moment);
