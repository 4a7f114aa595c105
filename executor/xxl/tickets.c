#include "executor/xxl/tickets.h"

enum { RESULT_EXCERPT = RUN_MESSAGE_LIMIT + 1 };

/* `log_id` is not unique: an admin whose tables were made afresh counts from 1 again. */
const char *const tickets_migrations[] = {
    "CREATE TABLE xxl_ticket ("
    " id {id}, log_id BIGINT NOT NULL, job_id BIGINT NOT NULL, sent_ms BIGINT NOT NULL,"
    " stage INT NOT NULL, node VARCHAR(100) NOT NULL, last_id BIGINT, script {text}) {table}",

    "CREATE INDEX xxl_ticket_log ON xxl_ticket (log_id)",
    "CREATE INDEX xxl_ticket_stage ON xxl_ticket (stage)",

    NULL,
};

#define TICKET_COLUMNS "t.id, t.log_id, t.job_id, t.sent_ms, t.stage"

static struct ticket read_ticket(const struct db_rows *row) {
    return (struct ticket){db_get_int(row, 0), db_get_int(row, 1), db_get_int(row, 2),
                           db_get_int(row, 3), (enum ticket_stage)db_get_int(row, 4)};
}

void tickets_add(struct tickets *tickets, struct ticket ticket) {
    tickets->all = mem_resize(tickets->all, tickets->count + 1, sizeof ticket);
    tickets->all[tickets->count++] = ticket;
}

void tickets_drop(struct tickets *tickets) {
    free(tickets->all);
}

bool tickets_find(struct db *db, struct db_args log_ids, struct tickets *found, tide_error *err) {
    FREED char *marks = db_placeholders(DB_CHUNK);
    FREED char *sql = mem_format("SELECT " TICKET_COLUMNS " FROM xxl_ticket t"
                                 " WHERE log_id IN (%s) ORDER BY log_id, id",
                                 marks);
    struct db_value chunk[DB_CHUNK];
    for (size_t from = 0; from < log_ids.count; from += DB_CHUNK) {
        SCOPED(db_rows) *rows = db_query(db, sql, db_fill_chunk(chunk, log_ids, from), err);
        if (!rows)
            return false;
        while (db_next(rows))
            tickets_add(found, read_ticket(rows));
    }
    return true;
}

void tickets_collect(struct db_batch *rows, const struct ticket *ticket, const char *node,
                     const char *script) {
    db_batch_add(rows, DB_ARGS(db_int(ticket->id), db_int(ticket->log_id), db_int(ticket->job_id),
                               db_int(ticket->sent_ms), db_int(ticket->stage), db_text(node),
                               db_text(script)));
}

bool tickets_save(struct db *db, const struct db_batch *rows, tide_error *err) {
    return db_insert_rows(db, "xxl_ticket", "id, log_id, job_id, sent_ms, stage, node, script",
                          db_batch_args(rows), err);
}

char *tickets_script(struct db *db, int64_t id, tide_error *err) {
    SCOPED(db_rows) *row =
        db_query(db, "SELECT script FROM xxl_ticket WHERE id = ?", DB_ARGS(db_int(id)), err);
    if (row && db_next(row) && !db_is_null(row, 0))
        return mem_strdup(db_get_text(row, 0));
    if (row)
        tide_fail(err, TIDE_NOT_FOUND, "this run has no script: only an xxl-job admin sends one");
    return NULL;
}

bool tickets_note_ends(struct db *db, const struct run *unsaved, tide_error *err) {
    SCOPED(db_batch) ends = {0};
    for (const struct run *run = unsaved; run; run = run->next_unsaved)
        if (run->trigger == TRIGGER_XXL && run->was_last)
            db_batch_add(&ends,
                         DB_ARGS(db_int(run->first_id), db_int(TICKET_OWED), db_int(run->id)));
    return ends.count == 0 ||
           db_update_rows(db, "xxl_ticket", "id, stage, last_id", db_batch_args(&ends), err);
}

/* An outer join, so that a run which was deleted by hand is still answered for. */
bool tickets_each_owed(struct db *db, const char *node, int64_t limit,
                       bool (*visit)(const struct owed *owed, void *arg), void *arg,
                       tide_error *err) {
    SCOPED(db_rows) *rows = db_query(
        db,
        "SELECT " TICKET_COLUMNS ", j.status, j.message, SUBSTR(j.result, 1, ?), j.started_at"
        " FROM xxl_ticket t LEFT JOIN job_log j ON j.id = t.last_id"
        " WHERE t.stage = ? AND t.node = ? ORDER BY t.stage, t.id LIMIT ?",
        DB_ARGS(db_int(RESULT_EXCERPT), db_int(TICKET_OWED), db_text(node), db_int(limit)), err);
    while (rows && db_next(rows)) {
        struct owed owed = {read_ticket(rows), db_get_text(rows, 5), db_get_text(rows, 6),
                            db_get_text(rows, 7), !db_is_null(rows, 8)};
        if (!visit(&owed, arg))
            break;
    }
    return rows != NULL;
}

bool tickets_settle(struct db *db, struct db_args ids, tide_error *err) {
    FREED char *marks = db_placeholders(DB_CHUNK);
    FREED char *sql = mem_format("UPDATE xxl_ticket SET stage = %d, script = NULL"
                                 " WHERE id IN (%s)",
                                 TICKET_REPORTED, marks);
    struct db_value chunk[DB_CHUNK];
    for (size_t from = 0; from < ids.count; from += DB_CHUNK)
        if (db_exec(db, sql, db_fill_chunk(chunk, ids, from), err) < 0)
            return false;
    return true;
}

#define IS_ORPHAN "stage = ? AND node NOT IN (SELECT node FROM owner)"

bool tickets_count_orphans(struct db *db, int64_t *count, tide_error *err) {
    return db_query_int(db, "SELECT COUNT(*) FROM xxl_ticket WHERE " IS_ORPHAN,
                        DB_ARGS(db_int(TICKET_OWED)), count, err);
}

bool tickets_adopt_orphans(struct db *db, const char *node, tide_error *err) {
    return db_exec(db, "UPDATE xxl_ticket SET node = ? WHERE " IS_ORPHAN,
                   DB_ARGS(db_text(node), db_int(TICKET_OWED)), err) >= 0;
}

bool tickets_disown(struct db *db, const char *node, tide_error *err) {
    return db_exec(db, "UPDATE xxl_ticket SET node = '' WHERE stage <= ? AND node = ?",
                   DB_ARGS(db_int(TICKET_OWED), db_text(node)), err) >= 0;
}
