#include "executor/retention.h"

#include "executor/xxl/tickets.h"
#include "sql/bulk.h"

/* A year, so that last year's sale can be looked up before this year's. */
#define AUDIT_EXTRA_MS (366 * DAY_MS)
enum { BATCH_ROWS = 512, BATCH_LOG_LINES = 5000 };

/* `select` gives an id and the number of log lines that go with it. */
static bool choose(struct db *db, const char *select, struct db_args args, struct db_batch *ids,
                   tide_error *err) {
    SCOPED(db_rows) *rows = db_query(db, select, args, err);
    for (int64_t lines = 0; rows && lines < BATCH_LOG_LINES && db_next(rows);) {
        db_batch_add(ids, DB_ARGS(db_int(db_get_int(rows, 0))));
        lines += db_get_int(rows, 1);
    }
    return rows != NULL;
}

bool retention_sweep(struct db *db, int64_t cutoff_ms, bool *more, tide_error *err) {
    SCOPED(db_batch) runs = {0};
    SCOPED(db_batch) alarms = {0};
    SCOPED(db_batch) audits = {0};
    if (!choose(db,
                "SELECT id, log_lines FROM job_log WHERE due_at < ? AND finished_at < ?"
                " AND " TICKET_IS_SETTLED " ORDER BY due_at LIMIT ?",
                DB_ARGS(db_millis(cutoff_ms), db_millis(cutoff_ms), db_int(BATCH_ROWS)), &runs,
                err) ||
        !choose(db, "SELECT id, 0 FROM alarm WHERE raised_at < ? ORDER BY raised_at LIMIT ?",
                DB_ARGS(db_millis(cutoff_ms), db_int(BATCH_ROWS)), &alarms, err) ||
        !choose(db, "SELECT id, 0 FROM audit WHERE done_at < ? ORDER BY done_at LIMIT ?",
                DB_ARGS(db_millis(cutoff_ms - AUDIT_EXTRA_MS), db_int(BATCH_ROWS)), &audits, err))
        return false;
    *more = runs.count + alarms.count + audits.count > 0;
    return !*more ||
           (db_begin(db, err) &&
            db_delete_by_id(db, "run_log", "run_id", db_batch_args(&runs), err) &&
            db_delete_by_id(db, "run_request", "run_id", db_batch_args(&runs), err) &&
            db_delete_by_id(db, "xxl_ticket", "id", db_batch_args(&runs), err) &&
            db_delete_by_id(db, "job_log", "id", db_batch_args(&runs), err) &&
            db_delete_by_id(db, "alarm", "id", db_batch_args(&alarms), err) &&
            db_delete_by_id(db, "audit", "id", db_batch_args(&audits), err) && db_commit(db, err));
}

bool retention_newest_ms(struct db *db, int64_t *due_ms, tide_error *err) {
    SCOPED(db_rows) *row = db_query(db, "SELECT MAX(due_at) FROM job_log", DB_NO_ARGS, err);
    *due_ms = row && db_next(row) ? db_get_ms(row, 0) : NEVER_MS;
    return row != NULL;
}
