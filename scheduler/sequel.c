#include <inttypes.h>

#include "base/text.h"
#include "executor/host.h"
#include "executor/job_log.h"
#include "scheduler/chain.h"
#include "scheduler/timetable_entry.h"

/* A sharded run has succeeded when the last of its shards has. */
static bool has_succeeded(const struct run *run, struct turn *turn, bool *succeeded,
                          tide_error *err) {
    int64_t count = 0;
    *succeeded = run->status == RUN_SUCCEEDED;
    if (!*succeeded || run->shard_count <= 1)
        return true;
    if (!job_log_count_succeeded(turn->db, run, &count, err))
        return false;
    for (const struct run *other = turn->unsaved; other != run; other = other->next_unsaved)
        count += other->first_id == run->first_id && other->status == RUN_SUCCEEDED;
    *succeeded = count + 1 == run->shard_count;
    return true;
}

/* A one-off with parameters of its own, a dry run perhaps, has not done the job's work. */
static bool is_the_jobs_work(const struct entry *entry, const struct run *run) {
    return run_is_scheduled(run) || run->trigger == TRIGGER_AFTER ||
           text_equal(run->params, entry->job->params) ||
           (entry->usual && text_equal(run->params, entry->usual->params));
}

static void judge(struct entry *entry, int64_t now_ms, struct turn *turn) {
    FREED char *missed = deadline_judge(entry->job, &entry->standing, now_ms);
    if (missed)
        turn_alarm(turn, "deadline_missed", entry->job->name, "%s", missed);
}

static bool note_standing(struct entry *entry, const struct run *run, bool succeeded,
                          struct turn *turn, tide_error *err) {
    struct job_standing *standing = &entry->standing;
    bool was_failing = standing->is_failing;
    standing->is_failing = run->raised_alarm || (was_failing && !succeeded);
    if (was_failing && succeeded)
        turn_alarm(turn, "run_recovered", run->job, "run %" PRId64 " has succeeded", run->id);
    bool counts = succeeded && entry->job->has_deadline;
    if (counts) {
        judge(entry, run->finished_ms, turn); /* A late success must not hide what was missed. */
        deadline_note_success(standing, run);
    }
    return (!counts && standing->is_failing == was_failing) ||
           job_store_save_standing(turn, entry->id, standing, err);
}

/* As in xxl-job, whatever the parent's parameters were, and although a child is paused. */
static void start_children(const struct job *parent, const struct run *run, struct entry *by_name,
                           struct turn *turn) {
    for (size_t i = 0; i < json_array_size(parent->children); i++) {
        const char *name = json_string_value(json_array_get(parent->children, i));
        struct entry *child = NULL;
        HASH_FIND_STR(by_name, name, child);
        if (child) /* One that cannot be read has had its alarm. */
            turn_submit(turn,
                        job_new_run(child->job, child->job->params, TRIGGER_AFTER, run->due_ms),
                        &child->job->rules);
    }
}

bool sequel_of_run(struct entry *entry, const struct run *run, struct entry *by_name,
                   struct entry *watched, struct turn *turn, tide_error *err) {
    bool succeeded = false;
    if (!has_succeeded(run, turn, &succeeded, err))
        return false;
    if (succeeded)
        start_children(entry->job, run, by_name, turn);
    bool did_the_job = succeeded && is_the_jobs_work(entry, run);
    if (!note_standing(entry, run, did_the_job, turn, err))
        return false;
    for (; watched && did_the_job; watched = watched->next_watched)
        if (chain_follows(watched->job, run->job) && !chain_advance(watched->job, run, turn, err))
            return false;
    return true;
}

/* The next fire as things stand, or the first one after its override has ended. */
static int64_t expected_due_ms(const struct entry *entry, int64_t override_ms) {
    int64_t due_ms = entry->cursor.next_due_ms;
    if (!entry->usual || due_ms < override_ms)
        return due_ms;
    return fire_first_due_ms(entry->usual, &entry->cursor, override_ms - 1);
}

static bool review(struct entry *entry, int64_t override_ms, struct turn *turn, tide_error *err) {
    const struct job *job = entry->job;
    int64_t judged_ms = entry->standing.judged_ms;
    judge(entry, turn->now_ms, turn);
    FREED char *warning =
        deadline_foresee(job, &entry->standing, lanes_find(turn->lanes, job->name),
                         expected_due_ms(entry, override_ms), turn->now_ms);
    if (warning)
        turn_alarm(turn, "deadline_at_risk", job->name, "%s", warning);
    return (!warning && entry->standing.judged_ms == judged_ms) ||
           job_store_save_standing(turn, entry->id, &entry->standing, err);
}

bool sequel_of_deadlines(struct entry *watched, int64_t override_ms, struct turn *turn,
                         tide_error *err) {
    for (; watched; watched = watched->next_watched)
        if (watched->job->has_deadline && !review(watched, override_ms, turn, err))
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
