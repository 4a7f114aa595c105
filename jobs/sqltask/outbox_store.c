#include "jobs/sqltask/outbox_store.h"

#include <inttypes.h>
#include <string.h>

#include "base/json.h"
#include "base/text.h"
#include "jobs/sqltask/statement.h"

#define BOTH_TABLES "local_message m LEFT JOIN tidemark_outbox o ON o.id = m.id"
#define IS_UNFINISHED "m.status IN (0, 1, 3) AND (m.status <> 3 OR COALESCE(o.skipped, 0) = 0)"

enum { UPKEEP_LIMIT = 1000 };

static const char *const state_conditions[] = {
    [OUTBOX_UNFINISHED] = (IS_UNFINISHED),
    [OUTBOX_WAITING] = "m.status = 0",
    [OUTBOX_SENT] = "m.status = 1",
    [OUTBOX_CONSUMED] = "m.status = 2",
    [OUTBOX_DEAD] = "m.status = 3 AND COALESCE(o.skipped, 0) = 0",
    [OUTBOX_SKIPPED] = "m.status = 3 AND o.skipped = 1",
};

static bool probe(struct db *db, const char *table, tide_error *err) {
    FREED char *sql = mem_format("SELECT 1 FROM %s WHERE 1 = 0", table);
    SCOPED(db_rows) *rows = db_query(db, sql, DB_NO_ARGS, err);
    return rows != NULL;
}

static bool suggest_init(const struct datasource *source, const char *table, tide_error *err) {
    if (datasource_error_is_passing(err))
        return false;
    return tide_fail(err, err->code, "%s; `tidemark sql init %s` creates %s", err->text,
                     source->name, table);
}

bool outbox_ensure_table(const struct datasource *source, const char *name, const char *create,
                         tide_error *err) {
    SCOPED(db) *db = datasource_acquire(source, err);
    return db && (probe(db, name, err) || db_exec(db, create, DB_NO_ARGS, err) >= 0 ||
                  suggest_init(source, name, err));
}

static bool require_messages(const struct datasource *source, tide_error *err) {
    SCOPED(db) *db = datasource_acquire(source, err);
    return db && (probe(db, "local_message", err) || suggest_init(source, "local_message", err)) &&
           statement_check_table(source, db, "local_message", err);
}

bool outbox_store_prepare(const struct datasource *source, tide_error *err) {
    return require_messages(source, err) &&
           outbox_ensure_table(source, "tidemark_outbox", OUTBOX_STATE_TABLE, err);
}

bool outbox_store_find(struct db *db, const char *message_id, int64_t *id, tide_error *err) {
    SCOPED(db_rows) *rows = db_query(db, "SELECT id FROM local_message WHERE message_id = ?",
                                     DB_ARGS(db_text(message_id)), err);
    if (!rows)
        return false;
    if (!db_next(rows))
        return tide_fail(err, TIDE_NOT_FOUND, "there is no message \"%s\"", message_id);
    *id = db_get_int(rows, 0);
    return true;
}

static struct process sender_at(const struct db_rows *rows) {
    struct process sender = {.pid = db_get_int(rows, 1), .started_ticks = db_get_int(rows, 2)};
    text_fit(sender.host, sizeof sender.host, db_get_text(rows, 0));
    return sender;
}

static bool read_ours(struct db *db, struct outbox_message *message, tide_error *err) {
    SCOPED(db_rows) *rows =
        db_query(db,
                 "SELECT sender_host, sender_pid, sender_ticks, due_ms, "
                 "skipped, owes_alarm, reason FROM tidemark_outbox WHERE id = ?",
                 DB_ARGS(db_int(message->id)), err);
    if (!rows || !db_next(rows))
        return rows != NULL;
    message->is_known = true;
    message->sender = sender_at(rows);
    message->due_ms = db_get_int(rows, 3);
    message->is_skipped = db_get_int(rows, 4);
    message->owes_alarm = db_get_int(rows, 5);
    message->reason = mem_strdup(db_get_text(rows, 6));
    return true;
}

#define READ_MESSAGE                                        \
    "SELECT message_id, task_id, message_content, status, " \
    "retry_count FROM local_message WHERE id = ?"

/* Two statements, since a join would show our row as it was before the wait for the lock. */
static bool load(struct db *db, const char *sql, int64_t id, struct outbox_message *message,
                 tide_error *err) {
    outbox_message_drop(message);
    SCOPED(db_rows) *rows = db_query(db, sql, DB_ARGS(db_int(id)), err);
    if (!rows)
        return false;
    if (!db_next(rows))
        return tide_fail(err, TIDE_NOT_FOUND, "row %" PRId64 " of local_message is gone", id);
    *message = (struct outbox_message){.id = id,
                                       .message_id = mem_strdup(db_get_text(rows, 0)),
                                       .task_id = mem_strdup(db_get_text(rows, 1)),
                                       .content = mem_strdup(db_get_text(rows, 2)),
                                       .status = (enum message_status)db_get_int(rows, 3),
                                       .attempts = db_get_int(rows, 4)};
    return read_ours(db, message, err);
}

bool outbox_store_read(struct db *db, int64_t id, struct outbox_message *message, tide_error *err) {
    return load(db, READ_MESSAGE, id, message, err);
}

bool outbox_store_lock(struct db *db, int64_t id, struct outbox_message *message, tide_error *err) {
    return load(db, READ_MESSAGE " {for_update}", id, message, err);
}

static bool forget(struct db *db, int64_t id, tide_error *err) {
    return db_exec(db, "DELETE FROM tidemark_outbox WHERE id = ?", DB_ARGS(db_int(id)), err) >= 0;
}

static bool save_ours(struct db *db, const struct outbox_message *message, tide_error *err) {
    if (message->status == MESSAGE_CONSUMED)
        return forget(db, message->id, err);
    const char *sql = message->is_known
                          ? "UPDATE tidemark_outbox SET sender_host = ?, sender_pid = ?, "
                            "sender_ticks = ?, due_ms = ?, skipped = ?, owes_alarm = ?, reason = ? "
                            "WHERE id = ?"
                          : "INSERT INTO tidemark_outbox (sender_host, sender_pid, sender_ticks, "
                            "due_ms, skipped, owes_alarm, reason, id) "
                            "VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
    return db_exec(db, sql,
                   DB_ARGS(db_text(message->sender.host), db_int(message->sender.pid),
                           db_int(message->sender.started_ticks), db_int(message->due_ms),
                           db_int(message->is_skipped), db_int(message->owes_alarm),
                           db_text(message->reason), db_int(message->id)),
                   err) >= 0;
}

bool outbox_store_save(struct db *db, const struct outbox_message *message, tide_error *err) {
    struct db_value status = db_int(message->status), attempts = db_int(message->attempts);
    return db_exec(db,
                   "UPDATE local_message SET status = ?, retry_count = ?, update_time = NOW() "
                   "WHERE id = ? AND (status <> ? OR COALESCE(retry_count, 0) <> ?)",
                   DB_ARGS(status, attempts, db_int(message->id), status, attempts), err) >= 0 &&
           save_ours(db, message, err);
}

bool outbox_store_describe(struct db *db, const struct outbox_message *message, json_t *shown,
                           tide_error *err) {
    bool may_be_held = message->status <= MESSAGE_SENT && message->task_id && *message->task_id;
    SCOPED(db_rows) *rows = db_query(
        db,
        "SELECT create_time, update_time, (SELECT m.message_id FROM " BOTH_TABLES
        " WHERE " IS_UNFINISHED " AND m.task_id = ? AND m.id + 0 < ? ORDER BY m.id + 0 LIMIT 1) "
        "FROM local_message WHERE id = ?",
        DB_ARGS(db_text(may_be_held ? message->task_id : NULL), db_int(message->id),
                db_int(message->id)),
        err);
    if (!rows || !db_next(rows))
        return rows != NULL;
    json_put(shown, "create_time", json_text(db_get_text(rows, 0)));
    json_put(shown, "update_time", json_text(db_get_text(rows, 1)));
    json_put(shown, "held_by", json_text(db_get_text(rows, 2)));
    return true;
}

/* One statement, and so one snapshot: read in pages, a task's second message could be seen and its
 * first missed. A message without a task is a task of its own. */
struct db_rows *outbox_store_due(struct db *db, int64_t limit, tide_error *err) {
    int64_t now_ms = 0;
    if (!db_now_ms(db, &now_ms, err))
        return NULL;
    return db_query(
        db,
        "SELECT id, head FROM (SELECT m.id, FIRST_VALUE(m.id) OVER task AS head, "
        "ROW_NUMBER() OVER task AS place, "
        "SUM(CASE WHEN m.status = 3 OR o.due_ms > ? THEN 1 ELSE 0 END) OVER task AS obstacles "
        "FROM " BOTH_TABLES " WHERE " IS_UNFINISHED " WINDOW task AS "
        "(PARTITION BY m.task_id, CASE WHEN m.task_id <> '' THEN 0 ELSE m.id END ORDER BY m.id)) "
        "AS unfinished WHERE obstacles = 0 ORDER BY place, id LIMIT ?",
        DB_ARGS(db_int(now_ms), db_int(limit)), err);
}

/* `id + 0` keeps the planner on the index of statuses, and off a walk through every consumed row.
 */
struct db_rows *outbox_store_list(struct db *db, const struct outbox_filter *filter,
                                  tide_error *err) {
    const char *id = filter->state == OUTBOX_CONSUMED ? "m.id" : "m.id + 0";
    FREED char *sql = mem_format("SELECT m.id FROM " BOTH_TABLES " WHERE %s AND %s > ? "
                                 "AND (? = 0 OR m.task_id = ?) ORDER BY %s LIMIT ?",
                                 state_conditions[filter->state], id, id);
    return db_query(db, sql,
                    DB_ARGS(db_int(filter->after_id), db_int(filter->task_id != NULL),
                            db_text(filter->task_id), db_int(filter->limit)),
                    err);
}

bool outbox_store_count(struct db *db, enum outbox_state state, int64_t *count, tide_error *err) {
    FREED char *sql =
        mem_format("SELECT COUNT(*) FROM " BOTH_TABLES " WHERE %s", state_conditions[state]);
    return db_query_int(db, sql, DB_NO_ARGS, count, err);
}

/* Upkeep */

/* Calls `change` on each message that `sql` lists, under its lock, and saves it. */
struct upkeep {
    const char *sql;
    void (*change)(struct outbox_message *message, const struct upkeep *upkeep);
    const struct datasource *source;
    const struct process *self;
    const tide_env *env;
    int64_t id;
};

static bool keep_up_one(struct db *db, void *arg, tide_error *err) {
    const struct upkeep *upkeep = arg;
    SCOPED(outbox_message) message = {0};
    if (!outbox_store_lock(db, upkeep->id, &message, err))
        return err->code == TIDE_NOT_FOUND && forget(db, upkeep->id, err);
    upkeep->change(&message, upkeep);
    return save_ours(db, &message, err);
}

static bool keep_up(struct upkeep *upkeep, tide_error *err) {
    const struct datasource *source = upkeep->source;
    struct db *db = datasource_acquire(source, err);
    if (!db)
        return false;
    SCOPED(db_rows) *rows = db_query(db, upkeep->sql, DB_ARGS(db_int(UPKEEP_LIMIT)), err);
    db_release(db);
    while (rows && db_next(rows)) {
        upkeep->id = db_get_int(rows, 0);
        if (!db_transact(source->pool, source->cancel, keep_up_one, upkeep, err) &&
            err->code != TIDE_BUSY)
            return false;
    }
    return rows != NULL;
}

static void free_if_orphaned(struct outbox_message *message, const struct upkeep *upkeep) {
    if (message->sender.pid && process_is_gone(&message->sender, upkeep->self)) {
        message->sender = (struct process){0};
        message->due_ms = 0;
    }
}

bool outbox_store_tidy(const struct datasource *source, const struct process *self,
                       tide_error *err) {
    struct upkeep upkeep = {
        .sql = "SELECT o.id FROM tidemark_outbox o LEFT JOIN local_message m ON m.id = o.id "
               "WHERE o.sender_pid <> 0 OR m.id IS NULL OR m.status = 2 LIMIT ?",
        .change = free_if_orphaned,
        .source = source,
        .self = self};
    return keep_up(&upkeep, err);
}

static void raise_alarm(struct outbox_message *message, const struct upkeep *upkeep) {
    if (message->owes_alarm && message->status == MESSAGE_FAILED) {
        bool has_task = message->task_id && *message->task_id;
        tide_alarm(upkeep->env, "dead_message", upkeep->source->name,
                   "message \"%s\" (row %" PRId64 ") is dead%s: %s",
                   message->message_id ? message->message_id : "", message->id,
                   has_task ? ", and holds back the rest of its task" : "",
                   message->reason ? message->reason : "");
    }
    message->owes_alarm = false;
}

bool outbox_store_announce(const tide_env *env, const struct datasource *source, tide_error *err) {
    struct upkeep upkeep = {.sql = "SELECT id FROM tidemark_outbox WHERE owes_alarm = 1 LIMIT ?",
                            .change = raise_alarm,
                            .source = source,
                            .env = env};
    return keep_up(&upkeep, err);
}
