#include "scheduler/fire.h"

#include <inttypes.h>

#include "base/json.h"
#include "base/steady_clock.h"
#include "base/time_text.h"

static void pass(const struct job *job, struct job_cursor *cursor, int64_t due_ms) {
    cursor->last_due_ms = due_ms;
    cursor->next_due_ms = schedule_after(&job->schedule, due_ms);
}

static struct run *new_fire(const struct job *job, const struct job_cursor *cursor) {
    struct run *run = job_new_run(job, job->params, job->schedule.kind, cursor->next_due_ms);
    run->origin = -cursor->resets;
    return run;
}

/* One row, however long the gap. */
static void record_gap(const struct job *job, struct job_cursor *cursor, struct gap gap,
                       const char *cause, struct turn *turn) {
    if (gap.count == 0)
        return;
    struct time_text first = time_iso(gap.first_ms, job->schedule.zone);
    struct time_text last = time_iso(gap.last_ms, job->schedule.zone);
    FREED char *why = gap.count == 1
                          ? mem_format("the fire due at %s was missed: %s", first.text, cause)
                          : mem_format("%" PRId64 " fires due from %s to %s were missed: %s",
                                       gap.count, first.text, last.text, cause);
    json_auto_t *result = json_pack("{sI ss ss}", "count", (json_int_t)gap.count, "first",
                                    first.text, "last", last.text);
    struct run *run = new_fire(job, cursor);
    run->result = json_write(result);
    turn_miss(turn, run, why);
    pass(job, cursor, gap.last_ms);
}

static int64_t misfires_to_run(const struct job *job) {
    if (job->misfire == MISFIRE_FIRE_ALL)
        return MIN(FIRE_MOST_CATCH_UP, job->rules.queue_limit);
    return job->misfire == MISFIRE_FIRE_ONCE_NOW ? 1 : 0;
}

void fire_due(const struct job *job, struct job_cursor *cursor, int64_t until_ms,
              struct turn *turn) {
    int64_t late_until_ms = MIN(turn->now_ms - job->misfire_after_ms - 1, until_ms);
    struct gap gap =
        schedule_gap(&job->schedule, cursor->next_due_ms, late_until_ms, misfires_to_run(job));
    if (gap.count > 0) {
        FREED char *cause = mem_format("nothing could fire it in time, and its policy is %s",
                                       misfire_names[job->misfire]);
        record_gap(job, cursor, gap, cause, turn);
    }
    while (cursor->next_due_ms <= until_ms && !turn_is_full(turn)) {
        turn_submit(turn, new_fire(job, cursor), &job->rules);
        pass(job, cursor, cursor->next_due_ms);
    }
}

void fire_abandon_overdue(const struct job *job, struct job_cursor *cursor, int64_t until_ms,
                          struct turn *turn) {
    record_gap(job, cursor, schedule_gap(&job->schedule, cursor->next_due_ms, until_ms, 0),
               "the job was paused or rescheduled before it had fired", turn);
}

int64_t fire_first_due_ms(const struct job *job, const struct job_cursor *cursor, int64_t now_ms) {
    /* An instant that has only just passed is still on time. */
    int64_t from_ms = job->schedule.kind == TRIGGER_ONCE ? now_ms - job->misfire_after_ms : now_ms;
    if (cursor->last_due_ms != NEVER_MS)
        from_ms = MAX(from_ms, cursor->last_due_ms);
    return job->paused ? NEVER_MS : schedule_first(&job->schedule, from_ms);
}

char *fire_ahead_of_clock(const struct job *job, const struct job_cursor *cursor, int64_t now_ms) {
    if (cursor->last_due_ms == NEVER_MS || cursor->last_due_ms - now_ms <= STEADY_TOLERANCE_MS)
        return NULL;
    return mem_format("It last fired for %s, so it is silent until then. If the clock was wrong, "
                      "`tidemark jobs reset` starts it from now.",
                      time_iso(cursor->last_due_ms, job->schedule.zone).text);
}
