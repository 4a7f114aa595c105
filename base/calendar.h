/* calendar.h: Gregorian dates with no zone, and the stamp that databases store. Pure. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct civil {
    int year, month, day; /* Month and day count from 1. */
    int hour, minute, second;
};

/* Division that rounds down, as times before 1970 need. `divisor` is positive. */
static inline int64_t floor_div(int64_t value, int64_t divisor) {
    return value / divisor - (value % divisor < 0);
}

int calendar_days_in_month(int year, int month);
int64_t calendar_day_number(int year, int month, int day); /* 1970-01-01 is 0. */
int calendar_weekday(int64_t day_number);                  /* Sunday is 0. */

bool civil_is_valid(struct civil civil); /* A real date and time in the years 1 to 9999. */
int64_t civil_to_seconds(struct civil civil);
struct civil civil_from_seconds(int64_t seconds);

/* Returned by value, so that `stamp_seconds(ms).text` can be an argument. */
struct time_text {
    char text[40];
};

/* A stamp has no zone: it is UTC, unless the caller adds an offset to `ms`. */
struct time_text stamp_seconds(int64_t ms); /* 2026-10-18 16:00:00 */
struct time_text stamp_millis(int64_t ms);  /* 2026-10-18 16:00:00.000 */
/* Reads exactly `YYYY-MM-DD HH:MM:SS`, with or without a fraction. */
bool stamp_parse(const char *text, int64_t *ms);
