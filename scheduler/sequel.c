#include <inttypes.h>

#include "base/text.h"
#include "executor/host.h"
#include "scheduler/chain.h"
#include "scheduler/timetable_entry.h"

/* A one-off with parameters of its own, a dry run perhaps, has not done the job's work. */
static bool did_the_job(const struct job *job, const struct run *run) {
    return run->status == RUN_SUCCEEDED &&
           (run_is_scheduled(run) || run->trigger == TRIGGER_AFTER ||
            text_equal(run->params, job->params));
}

static bool note_standing(struct entry *entry, const struct run *run, struct turn *turn,
                          tide_error *err) {
    struct job_standing *standing = &entry->standing;
    bool was_failing = standing->is_failing;
    bool succeeded = did_the_job(entry->job, run);
    standing->is_failing = run->raised_alarm || (was_failing && !succeeded);
    if (was_failing && succeeded)
        turn_alarm(turn, "run_recovered", run->job, "run %" PRId64 " has succeeded", run->id);
    bool counts = succeeded && entry->job->has_deadline;
    if (counts)
        deadline_note_success(standing, run);
    return (!counts && standing->is_failing == was_failing) ||
           job_store_save_standing(turn, entry->id, standing, err);
}

bool sequel_of_run(struct entry *entry, const struct run *run, struct entry *watched,
                   struct turn *turn, tide_error *err) {
    if (!note_standing(entry, run, turn, err))
        return false;
    for (; watched && did_the_job(entry->job, run); watched = watched->next_watched)
        if (chain_follows(watched->job, run->job) && !chain_advance(watched->job, run, turn, err))
            return false;
    return true;
}

static bool review(struct entry *entry, struct turn *turn, tide_error *err) {
    const struct job *job = entry->job;
    int64_t judged_ms = entry->standing.judged_ms;
    FREED char *missed = deadline_judge(job, &entry->standing, turn->now_ms);
    FREED char *warning =
        deadline_foresee(job, &entry->standing, lanes_find(turn->lanes, job->name),
                         entry->cursor.next_due_ms, turn->now_ms);
    if (missed)
        turn_alarm(turn, "deadline_missed", job->name, "%s", missed);
    if (warning)
        turn_alarm(turn, "deadline_at_risk", job->name, "%s", warning);
    return (!warning && entry->standing.judged_ms == judged_ms) ||
           job_store_save_standing(turn, entry->id, &entry->standing, err);
}

bool sequel_of_deadlines(struct entry *watched, struct turn *turn, tide_error *err) {
    for (; watched; watched = watched->next_watched)
        if (watched->job->has_deadline && !review(watched, turn, err))
            return false;
    return true;
}

void sequel_of_deadlines_unrecorded(struct entry *watched, struct host *host, int64_t since_ms,
                                    int64_t now_ms) {
    for (; watched; watched = watched->next_watched) {
        const struct job *job = watched->job;
        struct job_standing guess = watched->standing; /* The verdict is for a turn to record. */
        guess.judged_ms = since_ms;
        FREED char *missed = job->has_deadline ? deadline_judge(job, &guess, now_ms) : NULL;
        if (missed)
            host_alarm(host, "deadline_missed", job->name, "%s; the database is away", missed);
    }
}
