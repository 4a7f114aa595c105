#include "base/steady_clock.h"
#include "test/unit/support/test.h"

#define OFFSET_MS (1000 * DAY_MS)

/* How far the steady clock is from the true time, when the wall clock is `error_ms` from it. */
static int64_t drift(struct steady_state *clock, int64_t at_ms, int64_t error_ms) {
    return steady_read(clock, OFFSET_MS + at_ms + error_ms, at_ms) - (OFFSET_MS + at_ms);
}

TEST(a_step_of_up_to_a_minute_is_followed_at_once) {
    struct steady_state clock = {.offset_ms = OFFSET_MS};
    assert_int_equal(drift(&clock, 1000, -MINUTE_MS), -MINUTE_MS);
}

TEST(a_large_step_is_accepted_only_after_ten_minutes) {
    struct steady_state clock = {.offset_ms = OFFSET_MS};
    assert_int_equal(drift(&clock, HOUR_MS, 38 * HOUR_MS), 0);
    assert_int_equal(drift(&clock, HOUR_MS + 10 * MINUTE_MS - 1, 38 * HOUR_MS), 0);
    assert_int_equal(drift(&clock, HOUR_MS + 10 * MINUTE_MS, 38 * HOUR_MS), 38 * HOUR_MS);
    assert_int_equal(clock.step_ms, 0);
}

TEST(a_step_that_is_corrected_or_replaced_starts_the_ten_minutes_afresh) {
    struct steady_state clock = {.offset_ms = OFFSET_MS};
    assert_int_equal(drift(&clock, 0, HOUR_MS), 0);
    assert_int_equal(drift(&clock, 5 * MINUTE_MS, 0), 0);
    assert_int_equal(drift(&clock, 11 * MINUTE_MS, HOUR_MS), 0);
    assert_int_equal(drift(&clock, 22 * MINUTE_MS, -HOUR_MS), 0);
}
