/* clock.h: where the time comes from, so that tests can supply their own. Any thread. */
#pragma once

#include <stdint.h>

#define SECOND_MS INT64_C(1000)
#define MINUTE_MS (60 * SECOND_MS)
#define HOUR_MS (60 * MINUTE_MS)
#define DAY_MS (24 * HOUR_MS)
/* Later than every real instant: "never", for a time that is compared or minimised. */
#define NEVER_MS INT64_MAX

struct clock {
    int64_t (*wall_ms)(struct clock *clock);      /* Since 1970, for schedules. May step. */
    int64_t (*monotonic_ms)(struct clock *clock); /* For timeouts. Counts a suspend too. */
};

struct clock *clock_system(void);

static inline int64_t clock_wall_ms(struct clock *clock) {
    return clock->wall_ms(clock);
}
static inline int64_t clock_monotonic_ms(struct clock *clock) {
    return clock->monotonic_ms(clock);
}
