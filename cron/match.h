/* match.h: which local times an expression matches, whatever the zone. Pure; private to cron/.
 *
 * Times here are local seconds, as from civil_to_seconds. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { FIRST_YEAR = 1970, LAST_YEAR = 2199, EVERY_WEEK = 0, LAST_WEEK = 6 };
#define NO_MATCH INT64_MAX

/* Bit n of a set stands for the value n, as it is written in an expression. */
struct cron {
    uint64_t seconds, minutes;
    uint64_t years[4]; /* Bit 0 is FIRST_YEAR. */
    uint32_t hours;
    uint32_t days, days_nearest;           /* `n` and `nW` */
    uint32_t from_last, from_last_nearest; /* `L-n` and `L-nW` */
    uint16_t months;
    uint8_t weekdays; /* Empty when the days of the month decide, and the other way round. */
    uint8_t week;     /* EVERY_WEEK, the k of `#k`, or LAST_WEEK. */
};

static inline uint64_t bit(int value) {
    return UINT64_C(1) << value;
}
static inline uint64_t bits_below(int value) {
    return bit(value) - 1;
}
static inline uint64_t bits_between(int low, int high) {
    return bit(high + 1) - bit(low);
}
static inline bool has_bit(uint64_t set, int value) {
    return (set >> value) & 1;
}
static inline int bit_count(uint64_t set) {
    return __builtin_popcountll(set);
}
static inline int lowest_bit(uint64_t set) {
    return __builtin_ctzll(set);
} /* Not when empty. */

bool match_year(const struct cron *cron, int year);
/* The first match at or after `from`, or NO_MATCH. */
int64_t match_first(const struct cron *cron, int64_t from);
/* How many matches lie in [`from`, `to`). */
int64_t match_count(const struct cron *cron, int64_t from, int64_t to);
/* The last match in [`from`, `to`), where there must be one. */
int64_t match_last(const struct cron *cron, int64_t from, int64_t to);
