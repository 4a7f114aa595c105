#include "jobs/sqltask/solo.h"

#include "base/secret.h"
#include "jobs/sqltask/fuse.h"
#include "jobs/sqltask/statement.h"
#include "jobs/sqltask/steps.h"

enum { HURRIED_MS = 500, SETTLE_TRIES = 4, SETTLE_PAUSE_MS = 100, MESSAGE_BYTES = 2048 };

void solo_drop(struct solo *solo) {
    db_rows_free(TAKE(solo->row));
}

static bool claim_first(struct db *db, void *arg, tide_error *err) {
    static const struct shelf shelves[] = {{TASK_RUNNING, false}, {TASK_RUNNING, true},
                                           {TASK_FAILED, false},  {TASK_FAILED, true},
                                           {TASK_WAITING, false}, {TASK_WAITING, true}};
    struct solo *solo = arg;
    struct task_pick pick = {.limit = 1, .except = solo->except};
    solo_drop(solo);
    if (!datasource_now(db, &pick.now_ms, err))
        return false;
    for (size_t i = 0; i < COUNT_OF(shelves); i++) {
        pick.shelf = shelves[i];
        if (pick.shelf.status != TASK_RUNNING && !solo->takes_any)
            break;
        if (solo->is_hurried && !pick.shelf.is_timed)
            continue;
        SCOPED(db_rows) *rows = sql_task_pick(solo->source, db, &pick, err);
        if (!rows)
            return false;
        if (db_next(rows)) {
            solo->task = sql_task_read(rows);
            solo->row = TAKE(rows);
            return sql_task_claim(db, &solo->task, pick.now_ms, TASK_CLAIM_SECONDS, err);
        }
    }
    return true;
}

bool solo_claim(struct solo *solo, tide_error *err) {
    return db_transact(solo->source->pool, solo->source->cancel, claim_first, solo, err);
}

/* An attempt */

struct verdict {
    enum task_outcome outcome;
    char *message;
};

struct attempt {
    const struct solo *solo;
    enum statement_outcome statement;
    bool has_written;
    struct verdict written;  /* Last of all, in a transaction that may not have committed. */
    struct verdict fallback; /* What to write if it did not. */
    bool needs_time, is_parked, is_claim_lost;
};

static void attempt_drop(struct attempt *attempt) {
    free(attempt->written.message);
    free(attempt->fallback.message);
}

/* Waits for whoever has it, and so for the end of a COMMIT whose reply was lost. */
static bool lock_row(struct db *db, const struct sql_task *task, struct sql_task *row,
                     tide_error *err) {
    SCOPED(db_rows) *rows = db_query(db,
                                     "SELECT status, COALESCE(retry_count, 0), update_time"
                                     " FROM sql_retry_record WHERE id = ? {for_update}",
                                     DB_ARGS(db_int(task->id)), err);
    *row = (struct sql_task){.status = -1};
    if (rows && db_next(rows))
        *row = (struct sql_task){.status = db_get_int(rows, 0),
                                 .retry_count = db_get_int(rows, 1),
                                 .updated_ms = db_get_ms(rows, 2)};
    return rows != NULL;
}

static bool is_claimed(const struct sql_task *row, const struct sql_task *task) {
    return row->status == TASK_RUNNING && row->retry_count == task->retry_count &&
           row->updated_ms == task->updated_ms;
}

static bool hold_claim(struct db *db, void *arg, tide_error *err) {
    const struct attempt *attempt = arg;
    struct sql_task row;
    return lock_row(db, &attempt->solo->task, &row, err) &&
           (is_claimed(&row, &attempt->solo->task) ||
            tide_fail(err, TIDE_FAILED, "the task is no longer this worker's"));
}

static bool write_verdict(struct db *db, struct attempt *attempt, enum task_outcome outcome,
                          const char *message, tide_error *err) {
    int64_t now_ms = 0;
    free(attempt->written.message);
    attempt->written =
        (struct verdict){outcome, message ? secret_safe_copy(message, MESSAGE_BYTES) : NULL};
    attempt->has_written =
        datasource_now(db, &now_ms, err) &&
        sql_task_record(db, &attempt->solo->task, outcome, attempt->written.message, now_ms, err);
    return attempt->has_written;
}

static bool run_statement(struct db *db, void *arg, tide_error *err) {
    struct attempt *attempt = arg;
    const struct solo *solo = attempt->solo;
    attempt->statement = STATEMENT_DONE;
    if (!hold_claim(db, attempt, err))
        return false;
    json_auto_t *params = statement_read_json(solo->task.params, err);
    if (!params) {
        attempt->statement = STATEMENT_REFUSED;
        return tide_wrap(err, "sql_params");
    }
    int64_t matched = 0;
    attempt->statement = statement_run(solo->source, db, solo->task.sql, params, &matched, err);
    if (attempt->statement != STATEMENT_DONE)
        return false;
    if (matched > 0)
        return write_verdict(db, attempt, OUTCOME_SUCCEEDED, NULL, err);
    if (!solo->source->config->require_rows)
        return write_verdict(db, attempt, OUTCOME_UNMATCHED, TASK_UNMATCHED_NOTE, err);
    attempt->statement = STATEMENT_FAILED;
    return tide_fail(err, TIDE_FAILED, TASK_UNMATCHED_NOTE ", and require_rows is set");
}

static enum task_outcome outcome_of_failure(const struct attempt *attempt, const tide_error *err) {
    const struct sql_task *task = &attempt->solo->task;
    if (datasource_error_is_passing(err) || attempt->statement == STATEMENT_POSTPONED)
        return OUTCOME_POSTPONED;
    if (attempt->statement == STATEMENT_DUPLICATE)
        return OUTCOME_DUPLICATE;
    bool is_last = task->retry_count + 1 >= task->max_retry_count;
    return is_last || attempt->statement == STATEMENT_REFUSED ? OUTCOME_DEAD : OUTCOME_FAILED;
}

static bool record_steps(struct db *db, enum steps_verdict verdict, const char *message, void *arg,
                         tide_error *err) {
    static const enum task_outcome outcomes[] = {
        [STEPS_SUCCEEDED] = OUTCOME_SUCCEEDED, [STEPS_POSTPONED] = OUTCOME_POSTPONED,
        [STEPS_FAILED] = OUTCOME_FAILED,       [STEPS_DEAD] = OUTCOME_DEAD,
        [STEPS_CANCELLED] = OUTCOME_CANCELLED,
    };
    return write_verdict(db, arg, outcomes[verdict], message, err);
}

static bool run_in_a_hurry(struct attempt *attempt, tide_error *err) {
    const struct solo *solo = attempt->solo;
    if (steps_are_in(solo->task.params)) {
        attempt->needs_time = true;
        return tide_fail(err, TIDE_BUSY, "steps cannot be hurried");
    }
    SCOPED(fuse) fuse;
    fuse_init(&fuse, solo->source->cancel);
    if (fuse_light(&fuse, HURRIED_MS, err) &&
        db_transact(solo->source->pool, &fuse.signal, run_statement, attempt, err))
        return true;
    attempt->needs_time = err->code == TIDE_CANCELLED;
    return false;
}

/* True if `written` has committed. */
static bool run_task(struct attempt *attempt, tide_error *err) {
    const struct solo *solo = attempt->solo;
    const struct sql_task *task = &solo->task;
    if (solo->is_hurried)
        return run_in_a_hurry(attempt, err);
    if (!steps_are_in(task->params))
        return db_transact(solo->source->pool, solo->source->cancel, run_statement, attempt, err);
    /* Only they can tell whether it is safe to give up. */
    attempt->statement = STATEMENT_POSTPONED;
    struct steps_task steps = sql_task_as_steps(solo->env, solo->source, task);
    return steps_attempt(&steps, &(struct steps_claim){hold_claim, record_steps, attempt}, err);
}

static bool settle_once(struct db *db, void *arg, tide_error *err) {
    struct attempt *attempt = arg;
    const struct sql_task *task = &attempt->solo->task;
    struct sql_task row;
    if (!lock_row(db, task, &row, err))
        return false;
    int64_t now_ms = 0;
    attempt->is_parked = attempt->needs_time && is_claimed(&row, task);
    if (attempt->is_parked)
        return datasource_now(db, &now_ms, err) && sql_task_park(db, task, now_ms, err);
    if (is_claimed(&row, task))
        return write_verdict(db, attempt, attempt->fallback.outcome, attempt->fallback.message,
                             err);
    attempt->is_claim_lost =
        !attempt->has_written || !sql_task_shows(&row, task, attempt->written.outcome);
    return true;
}

static void reduce_to_ascii(char *text) {
    for (; *text; text++)
        if ((unsigned char)*text > '~')
            *text = '?';
}

/* After a transaction that failed, or seemed to: the row says which. */
static bool settle(struct attempt *attempt, tide_error *err) {
    const struct solo *solo = attempt->solo;
    attempt->fallback = (struct verdict){outcome_of_failure(attempt, err), mem_strdup(err->text)};
    for (int tries = 1;; tries++) {
        if (db_transact(solo->source->pool, solo->source->cancel, settle_once, attempt, err))
            return true;
        if (tries == SETTLE_TRIES || !tide_sleep(solo->env, SETTLE_PAUSE_MS, err))
            return tide_wrap(err, "recording task %s", solo->task.task_id);
        if (!datasource_error_is_passing(err))
            reduce_to_ascii(attempt->fallback.message); /* error_msg may not be utf8mb4. */
    }
}

bool solo_attempt(struct solo *solo, tide_error *err) {
    SCOPED(attempt) attempt = {.solo = solo};
    if (!run_task(&attempt, err) && !settle(&attempt, err)) {
        attempts_add(solo->attempts, &solo->task,
                     attempt.has_written ? OUTCOME_UNCONFIRMED : OUTCOME_POSTPONED, err->text);
        return false;
    }
    if (attempt.is_parked)
        return true;
    if (attempt.is_claim_lost) {
        attempts_add(solo->attempts, &solo->task, OUTCOME_POSTPONED,
                     "another worker or an operator took the task over");
        return true;
    }
    const struct verdict *verdict = &attempt.written;
    attempts_add(solo->attempts, &solo->task, verdict->outcome, verdict->message);
    return verdict->outcome != OUTCOME_POSTPONED ||
           tide_fail(err, TIDE_BUSY, "task %s: %s", solo->task.task_id,
                     verdict->message ? verdict->message : "postponed");
}
