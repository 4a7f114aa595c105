#include <string.h>

#include "executor/skew.h"
#include "test/unit/support/test.h"

TEST(silence_from_everybody_is_an_outage_and_silence_from_one_is_not) {
    struct owner all[] = {{.renewed_ms = 0}, {.renewed_ms = 60000}};
    struct owners owners = {all, 2};
    assert_int_equal(owners_grace_ms(&owners, 60000 + OWNER_BEAT_MS, true), 0);
    assert_int_equal(owners_grace_ms(&owners, 65000, true), OWNER_LEASE_MS);
    assert_int_equal(owners_grace_ms(&owners, 90000, false), OWNER_LEASE_MS);
}

TEST(a_wait_for_a_frozen_nodes_lock_leaves_time_to_take_over_within_ten_seconds) {
    struct owner frozen = {.renewed_ms = 0};
    int64_t grace_ms = owners_grace_ms(&(struct owners){&frozen, 1}, 4000 + OWNER_BEAT_MS, false);
    assert_in_range(grace_ms, OWNER_BEAT_MS + 1, 5000);
}

TEST(the_next_lease_to_end_is_the_one_renewed_longest_ago) {
    struct owner all[] = {{.renewed_ms = 9000}, {.renewed_ms = 4000}};
    assert_int_equal(owners_next_expiry_ms(&(struct owners){all, 2}, 10000), 1000);
}

TEST(a_slow_reply_never_makes_a_clock_look_wrong) {
    assert_int_equal(skew_measure_ms(1000, 1500, 4000), 0);
    assert_int_equal(skew_measure_ms(9000, 1500, 9900), 7500);
    assert_int_equal(skew_measure_ms(1000, 9000, 1100), -7900);
}

static struct owner node(int64_t pid, int64_t skew_ms, int64_t renewed_ms) {
    return (struct owner){.node = "other",
                          .serves = true,
                          .process.pid = pid,
                          .renewed_ms = renewed_ms,
                          .clock_offset_ms = skew_ms,
                          .clock_skew_ms = skew_ms};
}

static bool stands_aside(struct skew *skew, struct owner self, struct owner other) {
    skew_judge(skew, &self, &(struct owners){(struct owner[]){self, other}, 2});
    return skew->is_out_of_step;
}

TEST(of_two_clocks_that_disagree_the_one_further_from_the_databases_stands_aside) {
    struct skew skew = {0};
    assert_false(stands_aside(&skew, node(1, 4000, 0), node(2, 0, 0)));
    assert_false(stands_aside(&skew, node(1, HOUR_MS, 0), node(2, HOUR_MS - 1, 0)));
    assert_false(stands_aside(&skew, node(1, 0, 0), node(2, HOUR_MS, 0)));
    assert_true(stands_aside(&skew, node(1, -MINUTE_MS, 0), node(2, 0, 0)));
    assert_non_null(strstr(skew.complaint, "60 s behind that of other"));
}

TEST(a_silent_node_sends_nobody_aside_but_keeps_them_there) {
    struct skew skew = {0};
    assert_false(stands_aside(&skew, node(1, HOUR_MS, 6000), node(2, 0, 0)));
    assert_true(stands_aside(&skew, node(1, HOUR_MS, 8000), node(2, 0, 8000)));
    assert_true(stands_aside(&skew, node(1, HOUR_MS, 14000), node(2, 0, 8000)));
}

TEST(a_step_of_the_databases_clock_is_blamed_on_no_node) {
    struct skew skew = {0};
    assert_false(stands_aside(&skew, node(1, 0, 10000), node(2, 0, 10000)));
    struct owner self = node(1, 0, 7000);
    self.clock_skew_ms = 5100;
    assert_false(stands_aside(&skew, self, node(2, 0, 10000)));
}
