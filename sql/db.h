/* db.h: one thin interface over SQLite and MySQL.
 *
 * A pool may be used from any thread, a connection from one at a time. Every call blocks, for a
 * bounded time, so none belongs on the loop thread. Values are always bound, with `?`.
 *
 * Errors: TIDE_CONFLICT for a duplicate key; TIDE_BUSY for a deadlock or a lock wait that ran
 * out; TIDE_UNAVAILABLE for a lost connection, a full disk or a read-only server; TIDE_CANCELLED;
 * TIDE_FAILED for the rest. None quotes a password.
 *
 * Where the dialects differ, SQL text uses these words:
 *
 *                    SQLite                   MySQL
 *     {for_update}   (nothing)                FOR UPDATE
 *     {serial}       INTEGER PRIMARY KEY ...  BIGINT PRIMARY KEY AUTO_INCREMENT
 *     {id}           INTEGER PRIMARY KEY      BIGINT PRIMARY KEY (numbered by the caller)
 *     {text}         TEXT                     LONGTEXT
 *     {time}         TEXT                     DATETIME     (db_seconds)
 *     {time_ms}      TEXT                     DATETIME(3)  (db_millis)
 *     {money}        TEXT                     DECIMAL(18,2)
 *     {table}        (nothing)                InnoDB, utf8mb4, compared byte by byte
 *
 * On both, case and trailing blanks matter, to = and to LIKE. Bind money with two decimals: SQLite
 * keeps the text as it is given, and MySQL pads it.
 */
#pragma once

#include <stdint.h>

#include "base/cancel.h"
#include "base/clock.h"
#include "base/mem.h"

enum db_dialect { DB_SQLITE, DB_MYSQL };

/* Pools and connections */

struct db_pool;
struct db;

/* For a database that is somebody else's. Its session keeps the server's zone, sql_mode and
 * collation. A SQLite file is not created, keeps its journal mode, and gains the function NOW().
 * A NUL in a result is read as the byte 0xFF, so that text is not silently cut short. */
struct db_guest {
    int statement_seconds;   /* Then a statement is stopped, as TIDE_TIMED_OUT. 0: not a guest. */
    const struct zone *zone; /* SQLite: of NOW(). */
    bool foreign_keys;       /* SQLite: whether they are enforced. */
};

struct db_options {
    size_t connections; /* At most; opened on demand. */
    /* SQLite: commits leave checkpoints to db_tidy, so that none pays for one. */
    bool checkpoints_by_caller;
    struct db_guest guest;
};

/* `sqlite:PATH` or `mysql://user:password@host:3306/name?tls=...`. Checks the URL, as
 * TIDE_INVALID, but connects to nothing. */
struct db_pool *db_pool_new(const char *url, struct db_options options, tide_error *err);
void db_pool_free(struct db_pool *pool); /* After every release. Accepts NULL. */
DEFINE_DROP(db_pool, db_pool_free)
enum db_dialect db_pool_dialect(const struct db_pool *pool);
const char *db_pool_name(const struct db_pool *pool); /* The URL without its password. */

/* A working connection, whose waits end when `cancel` is raised. Hold it for one piece of work,
 * never across a sleep or a call to a peer: MySQL drops one that is silent for a few seconds.
 * `cancel` must outlive the hold. It does not end the wait for a server to accept a connection. */
struct db *db_acquire(struct db_pool *pool, struct cancel *cancel, tide_error *err);
void db_release(struct db *db); /* Rolls back what is open. */
DEFINE_DROP(db, db_release)

/* Values */

struct db_value {
    enum { DB_NULL, DB_INT, DB_UNSIGNED, DB_TEXT, DB_DECIMAL, DB_SECONDS, DB_MILLIS } type;
    union {
        int64_t number;
        uint64_t magnitude;
        const char *text; /* Borrowed for the call. */
    };
};

struct db_args {
    const struct db_value *values;
    size_t count;
};

#define DB_ARGS(...)                                    \
    ((struct db_args){(struct db_value[]){__VA_ARGS__}, \
                      sizeof((struct db_value[]){__VA_ARGS__}) / sizeof(struct db_value)})
#define DB_NO_ARGS ((struct db_args){0})

static inline struct db_value db_null(void) {
    return (struct db_value){.type = DB_NULL};
}
static inline struct db_value db_int(int64_t number) {
    return (struct db_value){.type = DB_INT, .number = number};
}
/* MySQL's BIGINT UNSIGNED. SQLite has no such type, and takes a REAL. */
static inline struct db_value db_unsigned(uint64_t magnitude) {
    return (struct db_value){.type = DB_UNSIGNED, .magnitude = magnitude};
}
/* NULL is NULL. Decimals are bound as text too. */
static inline struct db_value db_text(const char *text) {
    return (struct db_value){.type = text ? DB_TEXT : DB_NULL, .text = text};
}
/* Digits to calculate with, which text is not. SQLite has no such type, and takes a REAL. */
static inline struct db_value db_decimal(const char *digits) {
    return (struct db_value){.type = DB_DECIMAL, .text = digits};
}
/* An instant, stored in UTC to the second or the millisecond. NEVER_MS is NULL. */
static inline struct db_value db_seconds(int64_t ms) {
    return (struct db_value){.type = ms == NEVER_MS ? DB_NULL : DB_SECONDS, .number = ms};
}
static inline struct db_value db_millis(int64_t ms) {
    return (struct db_value){.type = ms == NEVER_MS ? DB_NULL : DB_MILLIS, .number = ms};
}

/* Statements */

/* Returns the rows matched, changed or not, or -1. */
int64_t db_exec(struct db *db, const char *sql, struct db_args args, tide_error *err);

/* The same for somebody else's SQL, in which {words} mean nothing. */
int64_t db_exec_verbatim(struct db *db, const char *sql, struct db_args args, tide_error *err);
bool db_is_mariadb(const struct db *db);
const char *db_sql_mode(const struct db *db); /* The session's; "" on SQLite. */

/* A whole result, already read: walking it cannot fail, and `db` is free for other statements or
 * to be released. Page with LIMIT; one over DB_RESULT_LIMIT is TIDE_TOO_LARGE. */
struct db_rows;
enum { DB_RESULT_LIMIT = 64 << 20 };

struct db_rows *db_query(struct db *db, const char *sql, struct db_args args, tide_error *err);
void db_rows_free(struct db_rows *rows); /* Accepts NULL. */
DEFINE_DROP(db_rows, db_rows_free)
size_t db_rows_count(const struct db_rows *rows);
bool db_next(struct db_rows *rows); /* Steps to the first row, then on; false at the end. */

/* Columns count from 0, and any can be read as text or as a whole number. Text lives as long as
 * `rows`. */
bool db_is_null(const struct db_rows *rows, int column);
int64_t db_get_int(const struct db_rows *rows, int column);      /* 0 for NULL. */
const char *db_get_text(const struct db_rows *rows, int column); /* NULL for NULL. */
int64_t db_get_ms(const struct db_rows *rows, int column);       /* NEVER_MS for NULL. */

/* The first column of the first row; 0 if that is NULL or there is no row. */
bool db_query_int(struct db *db, const char *sql, struct db_args args, int64_t *value,
                  tide_error *err);

/* Many rows at once: a few statements on MySQL, where each costs a round trip. `values` holds row
 * after row, one value for each name in `columns` ("id, name"). Use them in a transaction. */
bool db_insert_rows(struct db *db, const char *table, const char *columns, struct db_args values,
                    tide_error *err);
/* The first column is the unique key that finds each row; the others are set. */
bool db_update_rows(struct db *db, const char *table, const char *columns, struct db_args values,
                    tide_error *err);

/* "?, ?, ?", for an IN list of `count` values. The caller frees it. */
char *db_placeholders(size_t count);

/* Transactions: READ COMMITTED on MySQL; on SQLite they take the write lock as they begin. */

bool db_begin(struct db *db, tide_error *err);
/* After TIDE_UNAVAILABLE or TIDE_CANCELLED nobody knows whether it committed. */
bool db_commit(struct db *db, tide_error *err);
void db_rollback(struct db *db);
/* Whether a statement has failed since db_begin. If so, db_commit refuses, and so does every
 * later statement, with the code of that failure. */
bool db_is_spoiled(const struct db *db);

/* Acquires a connection and runs `work` in a transaction, which commits if it returns true. After
 * a deadlock, or a connection lost before COMMIT was sent, `work` is run again a few times: it
 * must not keep anything from an earlier try. */
typedef bool db_work(struct db *db, void *arg, tide_error *err);
bool db_transact(struct db_pool *pool, struct cancel *cancel, db_work *work, void *arg,
                 tide_error *err);

/* The clock that every process on this database shares, in ms since 1970: the server's on MySQL,
 * this host's on SQLite. */
bool db_now_ms(struct db *db, int64_t *now_ms, tide_error *err);
/* Upkeep for a quiet moment, outside a transaction: on SQLite, a checkpoint that waits for nobody.
 */
bool db_tidy(struct db *db, tide_error *err);
