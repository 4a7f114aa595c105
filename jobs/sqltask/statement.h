/* statement.h: one statement of an application's, checked, bound exactly and executed. Any thread.
 *
 * `params` is an array from statement_read_json, or NULL or JSON null for none. */
#pragma once

#include "jobs/sqltask/datasource.h"

/* Reads any JSON value and alters nothing: what is not valid is TIDE_INVALID. A number that is not
 * a 64-bit integer becomes {"decimal": "0.10"}, so writing the value and reading it again loses
 * nothing. NULL or blank text is JSON null. Use no other reader on a task or a message. */
json_t *statement_read_json(const char *text, tide_error *err);

enum statement_outcome {
    STATEMENT_DONE,
    /* A single-row INSERT met its key, under `duplicates: succeed`: the work was done before. */
    STATEMENT_DUPLICATE,
    STATEMENT_POSTPONED, /* See datasource_error_is_passing. It uses up no attempt. */
    STATEMENT_FAILED,    /* A timeout too. Another attempt may work. */
    STATEMENT_REFUSED,   /* It was not sent, and never will be. TIDE_INVALID. */
};

/* Checks and executes it in the open transaction of `db`, a connection of `source`. On
 * STATEMENT_DONE `*matched` is the rows matched, changed or not; `require_rows` is for the caller
 * to apply. Any other outcome sets `err`, and the caller must roll back and, since the connection
 * may be closed, release it. */
enum statement_outcome statement_run(const struct datasource *source, struct db *db,
                                     const char *sql, json_t *params, int64_t *matched,
                                     tide_error *err);

/* The checks alone, in or out of a transaction. A refusal is TIDE_INVALID; any other code is the
 * database's. Nothing is executed, so a misspelt column is not found. */
bool statement_check(const struct datasource *source, struct db *db, const char *sql,
                     json_t *params, tide_error *err);
/* The same for our own writes to the application's table of tasks or of messages. */
bool statement_check_table(const struct datasource *source, struct db *db, const char *table,
                           tide_error *err);
