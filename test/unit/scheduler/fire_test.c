#include "base/json.h"
#include "scheduler/fire.h"
#include "test/unit/support/test.h"

/* The night on which New York repeats an hour. */
#define EVE_MS INT64_C(1793491200000)

static struct job *job_of(const char *schedule, const char *misfire) {
    FREED char *text = mem_format("{\"name\": \"job\", \"handler\": \"noop\", \"queue_limit\": 3,"
                                  " \"zone\": \"America/New_York\", \"misfire\": \"%s\", %s}",
                                  misfire, schedule);
    json_auto_t *definition = json_loads(text, 0, NULL);
    struct job *job = NULL;
    assert_succeeds(job = job_new(definition, zone_utc(), &err));
    return job;
}

/* Fires at `now_ms`, and walks `expected_ms` through the due times that each record stands for. */
static void fire_and_check(const struct job *job, struct job_cursor *cursor, int64_t now_ms,
                           int64_t *expected_ms) {
    struct lanes lanes = {0};
    struct turn turn = {.now_ms = now_ms, .lanes = &lanes, .first_new_id = 1, .next_id = 1};
    fire_due(job, cursor, now_ms, &turn);
    int64_t late_runs = 0;
    bool has_gap = false;
    for (const struct run *run = turn.unsaved; run; run = run->next_unsaved) {
        assert_int_equal(run->due_ms, *expected_ms);
        json_auto_t *gap = run_stored_json(run->result);
        for (int64_t i = run->result ? json_integer_value(json_object_get(gap, "count")) : 1; i > 0;
             i--) {
            bool is_late = now_ms - *expected_ms > 5000;
            assert_true(*expected_ms <= now_ms && (is_late || run->status != RUN_MISSED));
            late_runs += is_late && run->status != RUN_MISSED;
            *expected_ms = schedule_after(&job->schedule, *expected_ms);
        }
        has_gap |= run->status == RUN_MISSED;
    }
    const int64_t allowed[] = {[MISFIRE_FIRE_ONCE_NOW] = 1, [MISFIRE_FIRE_ALL] = 3};
    assert_in_range(late_runs, has_gap ? allowed[job->misfire] : 0, allowed[job->misfire]);
    assert_int_equal(cursor->next_due_ms, *expected_ms);
    assert_true(*expected_ms > now_ms);
    turn_drop(&turn);
    lanes_clear(&lanes);
}

TEST(every_due_time_gets_exactly_one_record_however_the_clock_jumps) {
    const char *schedules[] = {"\"cron\": \"0/7 * * * * ?\"", "\"cron\": \"0 30 0-3 * * ?\"",
                               "\"fixed_rate\": 90", "\"once_at\": \"2026-11-01 12:00\""};
    const int64_t longest_steps[] = {1000, 20000, HOUR_MS};
    struct random random = {5};
    for (size_t i = 0; i < COUNT_OF(schedules) * 3; i++) {
        SCOPED(job) *job = job_of(schedules[i / 3], misfire_names[i % 3]);
        struct job_cursor cursor = {.last_due_ms = NEVER_MS};
        int64_t expected_ms = cursor.next_due_ms = fire_first_due_ms(job, &cursor, EVE_MS);
        for (int64_t now_ms = EVE_MS; now_ms < EVE_MS + 2 * DAY_MS;) {
            int64_t longest_ms = longest_steps[random_between(&random, 0, 2)];
            now_ms += random_between(&random, -longest_ms / 4, longest_ms);
            fire_and_check(job, &cursor, now_ms, &expected_ms);
        }
        assert_true(cursor.last_due_ms != NEVER_MS);
    }
}

TEST(a_fire_five_seconds_late_is_on_time_and_one_a_millisecond_later_is_not) {
    SCOPED(job) *job = job_of("\"fixed_rate\": 60", "DO_NOTHING");
    for (int64_t late_ms = 5000; late_ms <= 5001; late_ms++) {
        struct lanes lanes = {0};
        struct turn turn = {.now_ms = EVE_MS + late_ms, .lanes = &lanes};
        fire_due(job, &(struct job_cursor){EVE_MS, NEVER_MS, 0}, turn.now_ms, &turn);
        assert_int_equal(turn.unsaved->status, late_ms == 5000 ? RUN_QUEUED : RUN_MISSED);
        turn_drop(&turn);
        lanes_clear(&lanes);
    }
}

TEST(a_new_schedule_replaces_one_of_another_kind_and_an_empty_value_removes_a_field) {
    json_auto_t *before = json_pack("{ss si si}", "cron", "x", "timeout", 5, "retries", 1);
    json_auto_t *changes = json_pack("{si ss}", "fixed_rate", 60, "timeout", "");
    json_auto_t *after = job_definition_changed(before, changes);
    FREED char *text = json_write(after);
    assert_string_equal(text, "{\"retries\":1,\"fixed_rate\":60}");
}
