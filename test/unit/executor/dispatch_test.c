#include "base/buf.h"
#include "executor/dispatch.h"
#include "executor/owners.h"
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

static void assert_ready(const struct lanes *lanes, int64_t owner, const char *expected) {
    struct dispatch_view view = {1000, owner, owner == DAEMON, true, 1, 0};
    size_t count = 0;
    FREED struct run **ready = dispatch_ready(lanes, &view, &count);
    SCOPED(buf) ids = {0};
    for (size_t i = 0; i < count; i++)
        buf_printf(&ids, "%d", (int)ready[i]->id);
    assert_string_equal(buf_text(&ids), expected);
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

TEST(silence_from_everybody_is_an_outage_and_silence_from_one_is_not) {
    struct owner all[] = {{.renewed_ms = 0}, {.renewed_ms = 60000}};
    struct owners owners = {all, 2};
    assert_false(owners_were_cut_off(&owners, 60000 + OWNER_BEAT_MS));
    assert_true(owners_were_cut_off(&owners, 60000 + OWNER_LEASE_MS));
}
