#include "base/buf.h"
#include "executor/dispatch.h"
#include "test/unit/support/test.h"

enum { DAEMON = 1, FOREGROUND = 2 };

static struct run *queue(struct lanes *lanes, int64_t id, const char *job, const char *handler) {
    struct run *run = run_new(job, handler, "{}", *job ? TRIGGER_MANUAL : TRIGGER_FOREGROUND, 0);
    run->id = run->first_id = id;
    run->status = RUN_QUEUED;
    run->owner = *job ? 0 : FOREGROUND;
    lanes_add(lanes, run);
    return run;
}

static void assert_sees(const struct lanes *lanes, struct dispatch_view view,
                        const char *expected) {
    size_t count = 0;
    FREED struct run **ready = dispatch_ready(lanes, &view, &count);
    SCOPED(buf) ids = {0};
    for (size_t i = 0; i < count; i++)
        buf_printf(&ids, "%d", (int)ready[i]->id);
    assert_string_equal(buf_text(&ids), expected);
}

static void assert_ready(const struct lanes *lanes, int64_t owner, const char *expected) {
    assert_sees(lanes, (struct dispatch_view){1000, owner, owner == DAEMON, true, 1, 0}, expected);
}

static struct run *queue_shard(struct lanes *lanes, const struct run *first, int64_t id) {
    struct run *shard = run_new_shard(first, id - first->id);
    shard->id = id;
    shard->status = RUN_QUEUED;
    lanes_add(lanes, shard);
    return shard;
}

static void start(struct run *run) {
    run->status = RUN_RUNNING;
    run->owner = DAEMON;
    lanes_note_status(run);
}

static void end(struct lanes *lanes, struct run *run) {
    lanes_remove(lanes, run);
    run_free(run);
}

/* How many runs each of three nodes would start, and all of them together. */
static void assert_shares(const struct lanes *lanes, int64_t now_ms, size_t least, size_t most,
                          size_t total) {
    for (size_t rank = 0; rank < 3; rank++) {
        struct dispatch_view view = {now_ms, DAEMON, true, true, 3, rank};
        size_t count = 0;
        free(dispatch_ready(lanes, &view, &count));
        assert_in_range(count, least, most);
        total -= count;
    }
    assert_int_equal(total, 0);
}

TEST(the_front_of_each_idle_lane_is_ready_oldest_first_and_a_backoff_holds_its_lane) {
    struct lanes lanes = {0};
    queue(&lanes, 5, "a", "h");
    queue(&lanes, 4, "b", "h");
    queue(&lanes, 6, "b", "h");
    queue(&lanes, 7, "c", "h");
    queue(&lanes, 1, "c", "h")->not_before_ms = 1001;
    assert_ready(&lanes, DAEMON, "45");
    assert_ready(&lanes, FOREGROUND, "");
    lanes_clear(&lanes);
}

TEST(a_bare_run_and_the_jobs_of_its_handler_never_wait_for_each_other_both_at_once) {
    struct lanes lanes = {0};
    struct run *older = queue(&lanes, 1, "a", "h");
    queue(&lanes, 2, "", "h");
    queue(&lanes, 3, "b", "h");
    queue(&lanes, 4, "c", "other");
    assert_ready(&lanes, DAEMON, "14");
    assert_ready(&lanes, FOREGROUND, "");
    older->not_before_ms = 2000;
    assert_ready(&lanes, DAEMON, "4");
    assert_ready(&lanes, FOREGROUND, "2");
    lanes_clear(&lanes);
}

TEST(a_fire_is_one_nodes_share_at_first_and_anybodys_well_within_its_second) {
    struct lanes lanes = {0};
    for (int i = 1; i <= 60; i++) {
        FREED char *job = mem_format("job-%d", i);
        queue(&lanes, i, job, "h")->trigger = TRIGGER_CRON;
    }
    assert_shares(&lanes, -1, 0, 0, 0);
    assert_shares(&lanes, 0, 10, 30, 60);
    assert_shares(&lanes, 500, 60, 60, 180);
    lanes_clear(&lanes);
}

TEST(each_node_takes_one_shard_and_any_may_take_those_that_are_left) {
    struct lanes lanes = {0};
    struct run *first = queue(&lanes, 1, "a", "h");
    first->shard_count = 3;
    queue_shard(&lanes, first, 2);
    queue_shard(&lanes, first, 3);
    assert_shares(&lanes, 0, 1, 1, 3);
    start(first);
    assert_shares(&lanes, 1000, 2, 2, 6);
    lanes_clear(&lanes);
}

TEST(a_lane_and_its_group_wait_for_the_last_shard) {
    struct lanes lanes = {0};
    struct run *first = queue(&lanes, 1, "a", "h");
    run_join_group(first, "group");
    queue(&lanes, 2, "a", "h");
    run_join_group(queue(&lanes, 3, "b", "h"), "group");
    first->shard_count = 2;
    struct run *second = queue_shard(&lanes, first, 4);
    start(first);
    assert_ready(&lanes, DAEMON, "4");
    end(&lanes, first);
    assert_ready(&lanes, DAEMON, "4");
    start(second);
    assert_ready(&lanes, DAEMON, "");
    end(&lanes, second);
    assert_ready(&lanes, DAEMON, "23");
    lanes_clear(&lanes);
}

TEST(the_shards_of_a_run_take_up_no_room_in_its_queue) {
    struct lanes lanes = {0};
    struct run *first = queue(&lanes, 1, "a", "h");
    first->shard_count = 3;
    queue_shard(&lanes, first, 2);
    queue_shard(&lanes, first, 3);
    struct lane_rules rules = {.queue_limit = 1};
    SCOPED(run) *arriving = run_new("a", "h", "{}", TRIGGER_CRON, 0);
    assert_int_equal(lane_admit(first->lane, arriving, &rules).verdict, ADMIT);
    queue(&lanes, 4, "a", "h");
    assert_int_equal(lane_admit(first->lane, arriving, &rules).verdict, REFUSE_FULL);
    lanes_clear(&lanes);
}
