/* What an attempt does in the task's own database. saga.c does the rest. */
#include "jobs/sqltask/steps.h"

#include <string.h>

#include "base/text.h"
#include "jobs/sqltask/saga.h"
#include "jobs/sqltask/step_link.h"
#include "jobs/sqltask/step_marker.h"

enum { STALL_MINUTES = 15 };

struct attempt {
    const struct steps_task *task;
    const struct steps_claim *claim;
    struct step_round round; /* Zero unless it is, or is about to be, open in the database. */
    struct saga_end end;
};

static void attempt_drop(struct attempt *attempt) {
    step_round_drop(&attempt->round);
}

bool steps_are_in(const char *sql_params) {
    if (!sql_params)
        return false;
    if (text_starts_with(sql_params, TEXT_BOM))
        sql_params += strlen(TEXT_BOM);
    return sql_params[strspn(sql_params, " \t\r\n")] == '{';
}

static bool write_end(struct db *db, void *arg, tide_error *err) {
    const struct attempt *attempt = arg;
    const struct steps_claim *claim = attempt->claim;
    const char *message = attempt->end.why.text;
    return claim->hold(db, claim->arg, err) &&
           (!attempt->round.token ||
            step_round_update(db, &attempt->round, tide_now_ms(attempt->task->env), err)) &&
           claim->record(db, attempt->end.verdict, *message ? message : NULL, claim->arg, err);
}

static bool at_home(struct attempt *attempt, db_work *work, tide_error *err) {
    const struct datasource *home = attempt->task->home;
    return db_transact(home->pool, home->cancel, work, attempt, err);
}

/* An application's error_msg may not be utf8mb4, and that must not keep a task from ending. */
static bool finish(struct attempt *attempt, tide_error *err) {
    if (at_home(attempt, write_end, err))
        return true;
    bool reduced = false;
    for (char *c = attempt->end.why.text; *c; c++)
        if ((unsigned char)*c > '~') {
            *c = '?';
            reduced = true;
        }
    return reduced && !datasource_error_is_passing(err) && at_home(attempt, write_end, err);
}

/* For a problem that came before any step could commit. */
static bool end_early(struct attempt *attempt, const tide_error *problem, tide_error *err) {
    attempt->end = saga_end_after(attempt->task, problem);
    return finish(attempt, err);
}

static bool find_open_round(struct attempt *attempt, tide_error *err) {
    SCOPED(db) *db = datasource_acquire(attempt->task->home, err);
    if (!db || !step_round_find(db, attempt->task, &attempt->round, err))
        return false;
    if (!attempt->round.open)
        step_round_drop(&attempt->round);
    return true;
}

static bool create_table(const struct step_link *link, const char *sql, tide_error *err) {
    if (db_exec(link->db, sql, DB_NO_ARGS, err) >= 0)
        return true;
    return tide_fail(err, err->code,
                     "%s; `tidemark sql init %s` creates what steps need, given a user who may",
                     err->text, link->source->name);
}

/* Both look first, since the user may have no right to create even a table that exists. */
static bool ensure_markers(const struct step_link *link, tide_error *err) {
    struct marker none;
    return marker_read(link->db, (struct marker_key){.token = ""}, &none, err) ||
           (!datasource_error_is_passing(err) && create_table(link, step_marker_table_sql, err));
}

static bool ensure_rounds(const struct steps_task *task, tide_error *err) {
    SCOPED(step_link) link = {0};
    bool kept = false;
    return step_link_open(&link, task->env, task->home->name, err) &&
           step_rounds_are_kept(link.db, task->home, &kept, err) &&
           (kept || create_table(&link, step_round_table_sql, err));
}

static bool check_step(const tide_env *env, const struct step *step, bool needs_marker,
                       tide_error *err) {
    SCOPED(step_link) link = {0};
    return step_link_open(&link, env, step->datasource, err) && step_link_check(&link, step, err) &&
           (!needs_marker || ensure_markers(&link, err));
}

static bool check_plan(const tide_env *env, const struct step_plan *plan, bool needs_markers,
                       tide_error *err) {
    for (size_t i = 0; i < plan->count; i++)
        if (!check_step(env, &plan->steps[i], needs_markers, err))
            return step_blame(plan, i, err);
    return true;
}

/* The steps and the task's mark in one transaction. The claim check tells a lost COMMIT reply from
 * a lost COMMIT, when the failure comes to be written. */
static bool commit_at_home(struct attempt *attempt, const struct step_plan *plan, tide_error *err) {
    const struct steps_task *task = attempt->task;
    SCOPED(step_link) link = {0};
    int64_t matched = 0;
    if (!step_link_open(&link, task->env, task->home->name, err) || !db_begin(link.db, err) ||
        !step_link_run(&link, plan, 0, plan->count, &matched, err))
        return false;
    attempt->end = (struct saga_end){.verdict = STEPS_SUCCEEDED};
    return write_end(link.db, attempt, err) && db_commit(link.db, err);
}

/* Under the claim, or a worker that had lost it could start a task that has since ended. */
static bool write_round(struct db *db, void *arg, tide_error *err) {
    const struct attempt *attempt = arg;
    SCOPED(step_round) newest = {0};
    if (!attempt->claim->hold(db, attempt->claim->arg, err) ||
        !step_round_find(db, attempt->task, &newest, err))
        return false;
    if (newest.open)
        return tide_fail(err, TIDE_BUSY, "another worker has begun its steps");
    return step_round_insert(db, attempt->task, &attempt->round, err);
}

/* An outage uses no attempt, so nothing else would ever tell of a task that it left half done. */
static bool is_newly_stalled(const struct attempt *attempt) {
    int64_t open_ms = tide_now_ms(attempt->task->env) - attempt->round.begun_ms;
    return attempt->end.verdict == STEPS_POSTPONED && !attempt->round.stall_alarmed &&
           open_ms / 60000 >= STALL_MINUTES;
}

static bool walk(struct attempt *attempt, const struct step_plan *plan, int64_t read_ms,
                 tide_error *err) {
    const struct steps_task *task = attempt->task;
    attempt->end = saga_walk(task, plan, &attempt->round, read_ms);
    bool stalled = is_newly_stalled(attempt);
    attempt->round.stall_alarmed |= stalled;
    if (!finish(attempt, err))
        return false;
    if (stalled)
        tide_alarm(task->env, "stalled_sql_task", task->home->name,
                   "task %s began over %d minutes ago, may be partly done, and is waiting: %s",
                   task->task_id ? task->task_id : "without a task_id", STALL_MINUTES,
                   attempt->end.why.text);
    return true;
}

static bool start(struct attempt *attempt, int64_t read_ms, tide_error *err) {
    const struct steps_task *task = attempt->task;
    tide_error problem;
    SCOPED(step_plan) *plan = step_plan_read(task->sql_params, task->home->name, &problem);
    bool is_local = plan && step_plan_is_all_on(plan, task->home->name);
    if (!plan || !check_plan(task->env, plan, !is_local, &problem))
        return end_early(attempt, &problem, err);
    if (is_local)
        return commit_at_home(attempt, plan, &problem) || end_early(attempt, &problem, err);
    if (ensure_rounds(task, &problem) && step_round_prepare(task, &attempt->round, &problem) &&
        at_home(attempt, write_round, &problem))
        return walk(attempt, plan, read_ms, err);
    step_round_drop(&attempt->round);
    return end_early(attempt, &problem, err);
}

bool steps_attempt(const struct steps_task *task, const struct steps_claim *claim,
                   tide_error *err) {
    SCOPED(attempt) attempt = {.task = task, .claim = claim};
    int64_t read_ms = tide_now_ms(task->env);
    if (!find_open_round(&attempt, err))
        return false;
    if (!attempt.round.open)
        return start(&attempt, read_ms, err);
    SCOPED(step_plan) *plan = step_round_plan(task, &attempt.round, err);
    return plan && walk(&attempt, plan, read_ms, err);
}

bool steps_cancel(struct db *db, const struct steps_task *task, const char *reason, bool *deferred,
                  tide_error *err) {
    SCOPED(step_round) round = {0};
    if (!step_round_find(db, task, &round, err))
        return false;
    *deferred = round.open;
    return !round.open ||
           step_round_cancel(db, &round, reason && *reason ? reason : "cancelled", err);
}
