/* Statements and transactions, with the rules that hold on every database. */
#include "base/random.h"
#include "sql/rows.h"
#include "sql/statements.h"

/* The years 1 to 9999, which is what a stamp can hold. */
#define EARLIEST_MS INT64_C(-62135596800000)
#define LATEST_MS INT64_C(253402300799999)

enum { MOST_TRIES = 5, FIRST_PAUSE_MS = 10, LONGEST_PAUSE_MS = 200, RETRY_WITHIN_MS = 10000 };

bool db_is_spoiled(const struct db *db) {
    return db->spoiled_by.code != TIDE_OK;
}

bool db_blame(struct db *db, tide_error *err) {
    db_pool_blame(db->pool, err);
    if (db->in_transaction && !db_is_spoiled(db))
        db->spoiled_by = *err;
    return false;
}

bool db_fail_too_slow(const struct db *db, tide_error *err) {
    return tide_fail(err, TIDE_TIMED_OUT, "the statement timed out after %d s, and was stopped",
                     db->pool->options.guest.statement_seconds);
}

/* After a deadlock or a full disk the database has ended the transaction by itself, and whatever
 * was sent next would commit alone. So nothing is sent after any failure. */
static bool may_send(struct db *db, tide_error *err) {
    if (db_is_spoiled(db))
        return tide_fail(err, db->spoiled_by.code, "the transaction had already failed: %s",
                         db->spoiled_by.text);
    db->hint = HINT_NONE;
    if (!cancel_check(db->cancel, err))
        return db_blame(db, err);
    if (!db->broken)
        return true;
    tide_fail(err, TIDE_UNAVAILABLE, "the connection was closed after an earlier error");
    return db_blame(db, err);
}

static bool check_args(const struct statement *statement, struct db_args args, tide_error *err) {
    if (args.count != statement->placeholders)
        return tide_fail(err, TIDE_FAILED, "%zu values for %zu placeholders in \"%.200s\"",
                         args.count, statement->placeholders, statement->sql);
    for (size_t i = 0; i < args.count; i++) {
        const struct db_value *value = &args.values[i];
        bool is_time = value->type == DB_SECONDS || value->type == DB_MILLIS;
        if (is_time && (value->number < EARLIEST_MS || value->number > LATEST_MS))
            return tide_fail(err, TIDE_FAILED, "a time is outside the years 1 to 9999");
    }
    return true;
}

static int64_t prepare_and_run(struct db *db, const char *sql, bool verbatim, struct db_args args,
                               struct db_rows *rows, tide_error *err) {
    struct statement *statement = statements_get(db, sql, verbatim, err);
    if (!statement || !check_args(statement, args, err))
        return -1;
    int64_t matched = db->pool->driver->run(db, statement->prepared, args, rows, err);
    if (matched < 0 && err->code == TIDE_FAILED)
        statements_forget(db, statement); /* A change of schema may have outdated it. */
    return matched;
}

static int64_t run(struct db *db, const char *sql, bool verbatim, struct db_args args,
                   struct db_rows *rows, tide_error *err) {
    if (!may_send(db, err))
        return -1;
    int64_t matched = prepare_and_run(db, sql, verbatim, args, rows, err);
    if (matched < 0)
        db_blame(db, err);
    return matched;
}

int64_t db_exec(struct db *db, const char *sql, struct db_args args, tide_error *err) {
    return run(db, sql, false, args, NULL, err);
}

int64_t db_exec_verbatim(struct db *db, const char *sql, struct db_args args, tide_error *err) {
    return run(db, sql, true, args, NULL, err);
}

bool db_is_mariadb(const struct db *db) {
    return db->flavour == FLAVOUR_MARIADB;
}

const char *db_sql_mode(const struct db *db) {
    return db->sql_mode ? db->sql_mode : "";
}

struct db_rows *db_query(struct db *db, const char *sql, struct db_args args, tide_error *err) {
    SCOPED(db_rows) *rows = rows_new(db_is_guest(db));
    return run(db, sql, false, args, rows, err) < 0 ? NULL : TAKE(rows);
}

bool db_query_int(struct db *db, const char *sql, struct db_args args, int64_t *value,
                  tide_error *err) {
    SCOPED(db_rows) *rows = db_query(db, sql, args, err);
    if (!rows)
        return false;
    *value = db_next(rows) ? db_get_int(rows, 0) : 0;
    return true;
}

bool db_now_ms(struct db *db, int64_t *now_ms, tide_error *err) {
    if (db_pool_dialect(db->pool) == DB_MYSQL)
        return db_query_int(db,
                            "SELECT TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) "
                            "DIV 1000",
                            DB_NO_ARGS, now_ms, err);
    *now_ms = clock_wall_ms(clock_system());
    return true;
}

static bool check_transaction(struct db *db, bool expected_open, tide_error *err) {
    if (db->in_transaction == expected_open)
        return true;
    tide_fail(err, TIDE_FAILED, "%s transaction is open", expected_open ? "no" : "a");
    return db_blame(db, err);
}

bool db_tidy(struct db *db, tide_error *err) {
    if (!check_transaction(db, false, err) || !may_send(db, err))
        return false;
    return !db->pool->driver->tidy || db->pool->driver->tidy(db, err) || db_blame(db, err);
}

bool db_begin(struct db *db, tide_error *err) {
    if (!check_transaction(db, false, err) || !may_send(db, err))
        return false;
    db->in_transaction = db->pool->driver->begin(db, err);
    return db->in_transaction || db_blame(db, err);
}

void db_rollback(struct db *db) {
    if (!db->in_transaction)
        return;
    tide_error ignored; /* Closing the connection rolls back as surely. */
    enum db_hint hint = db->hint;
    if (!db->pool->driver->rollback(db, &ignored))
        db->broken = true;
    db->hint = hint;
    db->in_transaction = false;
    db->spoiled_by.code = TIDE_OK;
}

static bool send_commit(struct db *db, tide_error *err) {
    if (db->pool->driver->commit(db, err))
        return true;
    if (db->broken)
        db->hint = HINT_NONE; /* It may have committed. */
    tide_wrap(err, "committing");
    return db_blame(db, err);
}

bool db_commit(struct db *db, tide_error *err) {
    if (!check_transaction(db, true, err))
        return false;
    if (!may_send(db, err) || !send_commit(db, err)) {
        db_rollback(db);
        return false;
    }
    db->in_transaction = false;
    return true;
}

bool db_transact(struct db_pool *pool, struct cancel *cancel, db_work *work, void *arg,
                 tide_error *err) {
    int64_t last_start = sync_deadline(RETRY_WITHIN_MS);
    struct random jitter = {(uint64_t)last_start};
    for (int tries = 1;; tries++) {
        struct db *db = db_acquire(pool, cancel, err);
        if (!db)
            return false;
        bool committed = db_begin(db, err) && work(db, arg, err) && db_commit(db, err);
        bool may_retry = db->hint == HINT_RETRY;
        db_release(db);
        if (committed || !may_retry || tries == MOST_TRIES || sync_deadline(0) > last_start)
            return committed;
        int64_t pause_ms = random_backoff_ms(&jitter, tries, FIRST_PAUSE_MS, LONGEST_PAUSE_MS);
        if (!cancel_sleep(cancel, pause_ms, err))
            return false;
    }
}
