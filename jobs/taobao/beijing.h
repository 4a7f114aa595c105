/* beijing.h: the gateway's time, which is GMT+8 all year whatever zone is configured. Pure. */
#pragma once

#include <jansson.h>

#include "base/calendar.h"
#include "base/clock.h"

#define BEIJING_OFFSET_MS (8 * HOUR_MS)

static inline int64_t whole_second_ms(int64_t ms) {
    return floor_div(ms, SECOND_MS) * SECOND_MS;
}

/* 2026-10-20 00:30:00 */
static inline struct time_text beijing_text(int64_t ms) {
    return stamp_seconds(ms + BEIJING_OFFSET_MS);
}

/* Reads that form, to the second. `text` may be NULL. Leaves `ms` alone on failure. */
static inline bool beijing_parse(const char *text, int64_t *ms) {
    int64_t local_ms = 0;
    if (!text || !stamp_parse(text, &local_ms))
        return false;
    *ms = whole_second_ms(local_ms - BEIJING_OFFSET_MS);
    return true;
}

/* The midnight at which the day of `ms` began. */
static inline int64_t beijing_midnight_ms(int64_t ms) {
    return floor_div(ms + BEIJING_OFFSET_MS, DAY_MS) * DAY_MS - BEIJING_OFFSET_MS;
}

/* 2026-10-20 */
static inline struct time_text beijing_date(int64_t ms) {
    struct time_text time = beijing_text(ms);
    time.text[sizeof "YYYY-MM-DD" - 1] = '\0';
    return time;
}

/* For replies and results: 2026-10-20T00:30:00+08:00, or null for NEVER_MS. */
static inline json_t *beijing_json(int64_t ms) {
    if (ms == NEVER_MS)
        return json_null();
    struct time_text time = beijing_text(ms);
    time.text[sizeof "YYYY-MM-DD" - 1] = 'T';
    return json_sprintf("%s+08:00", time.text);
}
