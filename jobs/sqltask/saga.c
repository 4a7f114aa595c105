#include "jobs/sqltask/saga.h"

#include "base/buf.h"
#include "base/text.h"
#include "jobs/sqltask/step_link.h"
#include "jobs/sqltask/step_marker.h"

enum {
    FEWEST_UNDO_TRIES = 3,
    /* Far less than markers are kept: a worker that slept longer could find a key free again. */
    LONGEST_WALK_MS = 24 * 60 * 60 * 1000,
};

struct saga {
    const struct steps_task *task;
    const struct step_plan *plan;
    struct step_round *round;
    int64_t read_ms;
    enum marker_state seen[STEP_LIMIT];
};

static struct marker_key key_of(const struct saga *saga, size_t index) {
    return (struct marker_key){saga->round->token, index};
}

static bool begin_at(const struct saga *saga, size_t index, struct step_link *link,
                     tide_error *err) {
    return step_link_open(link, saga->task->env, saga->plan->steps[index].datasource, err) &&
           db_begin(link->db, err);
}

/* Begins a transaction that holds `*marker`. If there is one already, `*marker` becomes that one,
 * `*ours` is false and no transaction is open. */
static bool take_key(const struct saga *saga, size_t index, struct step_link *link,
                     struct marker *marker, bool *ours, tide_error *err) {
    if (!begin_at(saga, index, link, err))
        return false;
    *ours = marker_insert(link->db, key_of(saga, index), saga->task->task_id, marker, err);
    if (!*ours && err->code != TIDE_CONFLICT)
        return false;
    if (!*ours) {
        db_rollback(link->db);
        if (!marker_read(link->db, key_of(saga, index), marker, err))
            return false;
    }
    if (marker->state == MARKER_NONE ||
        tide_now_ms(saga->task->env) - saga->read_ms > LONGEST_WALK_MS)
        return tide_fail(err, TIDE_BUSY, "this attempt began too long ago to trust the markers");
    return true;
}

/* After either of these two succeeds, `*marker` is what the step's database holds for good. */
static bool commit_step(const struct saga *saga, size_t index, struct marker *marker,
                        tide_error *err) {
    SCOPED(step_link) link = {0};
    bool ours = false;
    *marker = (struct marker){.state = MARKER_COMMITTED};
    if (!take_key(saga, index, &link, marker, &ours, err))
        return step_blame(saga->plan, index, err);
    if (!ours)
        return true;
    int64_t matched = 0;
    if (!step_link_run(&link, saga->plan, index, step_plan_stride(saga->plan), &matched, err))
        return false;
    if (matched == 0) {
        marker->state = MARKER_EMPTY;
        if (marker_amend(link.db, key_of(saga, index), MARKER_EMPTY, err) < 0)
            return step_blame(saga->plan, index, err);
    }
    return db_commit(link.db, err) || step_blame(saga->plan, index, err);
}

static bool abort_step(const struct saga *saga, size_t index, const char *reason,
                       struct marker *marker, tide_error *err) {
    SCOPED(step_link) link = {0};
    bool ours = false;
    *marker = (struct marker){.state = MARKER_ABORTED};
    text_fit(marker->reason, sizeof marker->reason, reason);
    if (take_key(saga, index, &link, marker, &ours, err) && (!ours || db_commit(link.db, err)))
        return true;
    step_blame(saga->plan, index, err);
    return tide_wrap(err, "%.900s; aborting", reason);
}

static bool compensate_step(const struct saga *saga, size_t index, tide_error *err) {
    SCOPED(step_link) link = {0};
    if (!begin_at(saga, index, &link, err))
        return false;
    int64_t amended = marker_amend(link.db, key_of(saga, index), MARKER_COMPENSATED, err);
    if (amended <= 0)
        return amended == 0; /* Another worker has done it. */
    return step_link_compensate(&link, &saga->plan->steps[index], err) && db_commit(link.db, err);
}

struct saga_end saga_end_after(const struct steps_task *task, const tide_error *problem) {
    struct saga_end end = {STEPS_FAILED, *problem};
    if (datasource_error_is_passing(problem))
        end.verdict = STEPS_POSTPONED;
    else if (problem->code == TIDE_INVALID || task->retry_count + 1 >= task->max_retry_count)
        end.verdict = STEPS_DEAD;
    return end;
}

/* Going back has tries of its own, since the task's were used up in coming to that. */
static struct saga_end end_after_setback(const struct saga *saga, const tide_error *problem) {
    struct saga_end end = {STEPS_FAILED, *problem};
    if (datasource_error_is_passing(problem)) {
        end.verdict = STEPS_POSTPONED;
    } else if (++saga->round->undo_failures >=
               MAX(saga->task->max_retry_count, FEWEST_UNDO_TRIES)) {
        saga->round->undo_failures = 0;
        end.verdict = STEPS_DEAD;
        tide_wrap(&end.why, "partly done; remove the cause and requeue it to go on from here");
    }
    return end;
}

static void list_step(struct buf *list, size_t index) {
    buf_printf(list, "%s step %zu", list->length ? "," : "", index + 1);
}

/* The round stays open while a step is in effect, so that a requeue cannot run that one again. */
static struct saga_end end_unwound(const struct saga *saga, const char *reason,
                                   const struct buf *undone, const struct buf *kept) {
    saga->round->open = kept->length > 0;
    bool cancelled = saga->round->cancel_reason != NULL;
    struct saga_end end = {.verdict = cancelled ? STEPS_CANCELLED : STEPS_DEAD};
    tide_fail(&end.why, TIDE_FAILED, "%s%s%s%s%s%s", reason, undone->length ? "; compensated:" : "",
              buf_text(undone), kept->length ? "; still in effect, having no compensation:" : "",
              buf_text(kept), undone->length || kept->length ? "" : "; nothing was changed");
    return end;
}

static struct saga_end unwind(const struct saga *saga, size_t aborted, const char *reason) {
    SCOPED(buf) undone = {0};
    SCOPED(buf) kept = {0};
    for (size_t i = aborted; i-- > 0;) {
        bool in_effect = saga->seen[i] == MARKER_COMMITTED;
        tide_error err;
        if (in_effect && !saga->plan->steps[i].compensation.sql) {
            list_step(&kept, i);
        } else if (in_effect && !compensate_step(saga, i, &err)) {
            step_blame(saga->plan, i, &err);
            tide_wrap(&err, "%.900s; compensating", reason);
            return end_after_setback(saga, &err);
        } else if (saga->seen[i] != MARKER_EMPTY) {
            list_step(&undone, i);
        }
    }
    return end_unwound(saga, reason, &undone, &kept);
}

/* Gets the step a marker, of whatever kind, or else says how the attempt ends. */
static bool settle_step(const struct saga *saga, size_t index, struct marker *marker,
                        struct saga_end *end) {
    const char *reason = saga->round->cancel_reason;
    tide_error failure;
    if (!reason) {
        if (commit_step(saga, index, marker, &failure))
            return true;
        *end = saga_end_after(saga->task, &failure);
        if (end->verdict != STEPS_DEAD)
            return false;
        reason = failure.text;
    }
    tide_error err;
    if (abort_step(saga, index, reason, marker, &err))
        return true;
    *end = end_after_setback(saga, &err);
    return false;
}

struct saga_end saga_walk(const struct steps_task *task, const struct step_plan *plan,
                          struct step_round *round, int64_t read_ms) {
    struct saga saga = {.task = task, .plan = plan, .round = round, .read_ms = read_ms};
    struct saga_end end;
    for (size_t i = 0; i < plan->count; i += step_plan_stride(plan)) {
        struct marker marker;
        if (!settle_step(&saga, i, &marker, &end))
            return end;
        if (marker.state == MARKER_ABORTED)
            return unwind(&saga, i, marker.reason);
        saga.seen[i] = marker.state;
    }
    round->open = false;
    end = (struct saga_end){.verdict = STEPS_SUCCEEDED};
    if (round->cancel_reason)
        tide_fail(&end.why, TIDE_OK, "every step had committed before it could be cancelled");
    return end;
}
