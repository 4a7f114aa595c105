/* beijing.h: the gateway's times, which are GMT+8 in whole seconds. Pure. */
#pragma once

#include <string.h>

#include "base/calendar.h"
#include "base/clock.h"

#define BEIJING_OFFSET_MS (8 * HOUR_MS)

static inline struct time_text beijing_text(int64_t ms) {
    return stamp_seconds(ms + BEIJING_OFFSET_MS);
}

/* Reads exactly `yyyy-MM-dd HH:mm:ss`. */
static inline bool beijing_parse(const char *text, int64_t *ms) {
    if (strlen(text) != strlen("yyyy-MM-dd HH:mm:ss") || !stamp_parse(text, ms))
        return false;
    *ms -= BEIJING_OFFSET_MS;
    return true;
}

/* The start of the day that `ms` is in. */
static inline int64_t beijing_midnight_ms(int64_t ms) {
    return floor_div(ms + BEIJING_OFFSET_MS, DAY_MS) * DAY_MS - BEIJING_OFFSET_MS;
}
