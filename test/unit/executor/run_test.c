#include "executor/run.h"
#include "test/unit/support/test.h"

static struct run *ended_as(enum run_status status) {
    struct run *run = run_new("job", "handler", "{}", TRIGGER_CRON, 5000);
    run->status = status;
    run->first_id = 7;
    run->idempotent = true;
    run->retries_left = 1;
    run->retry_delay_seconds = 2;
    return run;
}

static bool goes_again(const struct run *run) {
    SCOPED(run) *next = run_next_attempt(run, 0, &(struct random){0});
    return next != NULL;
}

TEST(no_event_revives_a_run_that_has_ended) {
    for (enum run_status status = RUN_SUCCEEDED; status < RUN_STATUS_COUNT; status++) {
        SCOPED(run) *run = ended_as(status);
        for (enum run_event event = 0; event < RUN_EVENT_COUNT; event++)
            assert_false(run_move(run, event));
        assert_int_equal(run->status, status);
    }
}

TEST(only_failures_timeouts_and_interruptions_go_again_and_never_once_a_kill_is_asked) {
    for (enum run_status status = RUN_SUCCEEDED; status < RUN_STATUS_COUNT; status++) {
        SCOPED(run) *run = ended_as(status);
        assert_int_equal(goes_again(run), status == RUN_FAILED || status == RUN_TIMED_OUT ||
                                              status == RUN_INTERRUPTED);
        run->kill_reason = mem_strdup("asked");
        assert_false(goes_again(run));
    }
}

TEST(a_retry_keeps_its_due_time_and_place_and_an_interruption_does_not_lengthen_its_wait) {
    SCOPED(run) *run = ended_as(RUN_FAILED);
    run->attempt = 4;
    run->resumptions = 3;
    SCOPED(run) *next = run_next_attempt(run, 9000, &(struct random){0});
    assert_true(next->due_ms == 5000 && next->first_id == 7);
    assert_true(next->attempt == 5 && next->retries_left == 0);
    assert_in_range(next->not_before_ms, 10000, 11000);
}
