#include "jobs/sqltask/task_amend.h"

#include "base/json.h"
#include "jobs/sqltask/task_review.h"
#include "sql/bulk.h"

enum { MOST_NAMED = 1000 };

#define CANCELLED "cancelled"
#define REQUEUE                                                                        \
    "UPDATE sql_retry_record SET status = 0, retry_count = 0, next_retry_time = NULL," \
    " update_time = ?"

const tide_field task_requeue_fields[] = {
    {TASK_DATASOURCE_FIELD(struct task_amend_input)},
    {TIDE_FIELD(struct task_amend_input, task_ids), .format = TIDE_WHOLE, .max = MOST_NAMED,
     .help = "The tasks"},
    {TIDE_FIELD(struct task_amend_input, dead),
     .help = "Instead, every dead task that was not cancelled"},
    {TIDE_FIELD(struct task_amend_input, error), .max = 200,
     .help = "With `dead`: only those whose error_msg holds this text"},
    {0},
};

const tide_field task_cancel_fields[] = {
    {TASK_DATASOURCE_FIELD(struct task_amend_input)},
    {TIDE_FIELD(struct task_amend_input, task_ids), .format = TIDE_WHOLE, .required = true,
     .max = MOST_NAMED, .help = "The tasks"},
    {TIDE_FIELD(struct task_amend_input, reason), .fallback = "by an operator", .max = 500,
     .help = "Why, for error_msg"},
    {0},
};

struct amendment {
    const tide_env *env;
    const struct task_amend_input *given;
    struct datasource *source;
    bool (*change)(struct db *db, struct amendment *amendment, const struct sql_task *task,
                   tide_error *err);
    int64_t now_ms;
    json_t *before; /* Each named task's status and count. */
    int64_t changed, compensating;
    int64_t after_id, page_end_id, page_changed; /* Of `dead`. */
};

static void amendment_drop(struct amendment *amendment) {
    datasource_close(amendment->source);
    json_decref(amendment->before);
}

static bool refuse(const struct sql_task *task, const char *verb, tide_error *err) {
    return tide_fail(err, TIDE_CONFLICT,
                     "cannot %s task %s, whose status is %s; nothing was changed", verb,
                     task->task_id, sql_task_status_name(task->status));
}

/* One that has succeeded would take effect twice. */
static bool requeue_one(struct db *db, struct amendment *amendment, const struct sql_task *task,
                        tide_error *err) {
    if (task->status == TASK_RUNNING || task->status == TASK_SUCCEEDED)
        return refuse(task, "requeue", err);
    amendment->changed++;
    return db_exec(db, REQUEUE " WHERE id = ?",
                   DB_ARGS(db_seconds(amendment->now_ms), db_int(task->id)), err) >= 0;
}

/* A worker that has claimed it finds its claim gone before it writes anything. */
static bool cancel_one(struct db *db, struct amendment *amendment, const struct sql_task *task,
                       tide_error *err) {
    if (task->status == TASK_SUCCEEDED || task->status == TASK_DEAD)
        return refuse(task, "cancel", err);
    struct steps_task steps = sql_task_as_steps(amendment->env, amendment->source, task);
    FREED char *message = mem_format(CANCELLED ": %s", amendment->given->reason);
    bool deferred = false;
    if (steps_are_in(task->params) && !steps_cancel(db, &steps, message, &deferred, err))
        return false;
    *(deferred ? &amendment->compensating : &amendment->changed) += 1;
    return db_exec(db,
                   "UPDATE sql_retry_record SET status = ?, next_retry_time = NULL, error_msg = ?,"
                   " update_time = ? WHERE id = ?",
                   DB_ARGS(db_int(deferred ? TASK_FAILED : TASK_DEAD), db_text(message),
                           db_seconds(amendment->now_ms), db_int(task->id)),
                   err) >= 0;
}

static bool change_named(struct db *db, void *arg, tide_error *err) {
    struct amendment *amendment = arg;
    const tide_texts *ids = &amendment->given->task_ids;
    json_decref(amendment->before);
    amendment->before = json_object();
    amendment->changed = amendment->compensating = 0;
    if (!datasource_now(db, &amendment->now_ms, err))
        return false;
    for (size_t i = 0; i < ids->count; i++) {
        SCOPED(db_rows) *rows = db_query(
            db, "SELECT " TASK_COLUMNS " FROM sql_retry_record WHERE task_id = ? {for_update}",
            DB_ARGS(db_text(ids->items[i])), err);
        if (!rows)
            return false;
        if (!db_next(rows))
            return sql_task_fail_unknown(amendment->source, ids->items[i], err);
        struct sql_task task = sql_task_read(rows);
        if (json_object_get(amendment->before, ids->items[i]))
            continue;
        json_put(amendment->before, ids->items[i],
                 json_pack("{ss sI}", "status", sql_task_status_name(task.status), "retry_count",
                           (json_int_t)task.retry_count));
        if (!amendment->change(db, amendment, &task, err))
            return false;
    }
    return true;
}

static bool transact(struct amendment *amendment, db_work *work, tide_error *err) {
    return db_transact(amendment->source->pool, amendment->source->cancel, work, amendment, err);
}

/* In order of id, so that a task which dies again meanwhile is not requeued twice. */
static bool requeue_a_page(struct db *db, void *arg, tide_error *err) {
#define IS_CHOSEN                                                                        \
    " WHERE status = 4 AND id > ? AND COALESCE(error_msg, '') NOT LIKE '" CANCELLED "%'" \
    " AND (? IS NULL OR INSTR(error_msg, ?) > 0)"
    struct amendment *amendment = arg;
    struct db_value after = db_int(amendment->after_id);
    struct db_value error = db_text(amendment->given->error);
    if (!datasource_now(db, &amendment->now_ms, err) ||
        !db_query_int(db,
                      "SELECT MAX(id) FROM (SELECT id FROM sql_retry_record" IS_CHOSEN
                      " ORDER BY id LIMIT 1000) AS page",
                      DB_ARGS(after, error, error), &amendment->page_end_id, err))
        return false;
    amendment->page_changed = db_exec(
        db, REQUEUE IS_CHOSEN " AND id <= ?",
        DB_ARGS(db_seconds(amendment->now_ms), after, error, error, db_int(amendment->page_end_id)),
        err);
    return amendment->page_changed >= 0;
}

static bool requeue_dead(struct amendment *amendment, tide_error *err) {
    amendment->after_id = INT64_MIN;
    do {
        if (!transact(amendment, requeue_a_page, err))
            return false;
        amendment->changed += amendment->page_changed;
        amendment->after_id = amendment->page_end_id;
    } while (amendment->page_end_id != 0);
    return true;
}

static bool audit(const struct amendment *amendment, json_t *after, tide_error *err) {
    return tide_audit(amendment->env, amendment->source->name, amendment->before, after, err);
}

json_t *task_amend_requeue(const tide_env *env, const void *input, tide_error *err) {
    const struct task_amend_input *given = input;
    if (given->dead == (given->task_ids.count > 0) || (given->error && !given->dead)) {
        tide_fail(err, TIDE_INVALID, "give either task ids, or `dead` with or without `error`");
        return NULL;
    }
    SCOPED(amendment) amendment = {.env = env, .given = given, .change = requeue_one};
    if (!(amendment.source = datasource_open(env, given->datasource, err)))
        return NULL;
    bool is_done =
        given->dead ? requeue_dead(&amendment, err) : transact(&amendment, change_named, err);
    if (!is_done && (!given->dead || amendment.changed == 0))
        return NULL;
    json_auto_t *reply = json_pack("{sI}", "requeued", (json_int_t)amendment.changed);
    if (given->error)
        json_put(reply, "matching", json_text(given->error));
    if (!is_done) {
        json_put(reply, "ok", json_false());
        json_put(reply, "stopped_by", json_text(err->text));
    }
    return audit(&amendment, reply, err) ? json_incref(reply) : NULL;
}

json_t *task_amend_cancel(const tide_env *env, const void *input, tide_error *err) {
    SCOPED(amendment) amendment = {.env = env, .given = input, .change = cancel_one};
    if (!(amendment.source = datasource_open(env, amendment.given->datasource, err)) ||
        !transact(&amendment, change_named, err))
        return NULL;
    json_auto_t *reply = json_pack("{sI sI}", "cancelled", (json_int_t)amendment.changed,
                                   "compensating", (json_int_t)amendment.compensating);
    json_put(reply, "reason", json_text(amendment.given->reason));
    return audit(&amendment, reply, err) ? json_incref(reply) : NULL;
}
