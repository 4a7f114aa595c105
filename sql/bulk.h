/* bulk.h: help with many rows at once, on top of db.h. */
#pragma once

#include "sql/db.h"

/* Collects the values for db_insert_rows or db_update_rows. Start with `{0}`. Texts are borrowed
 * until the batch has been written. */
struct db_batch {
    struct db_value *values;
    size_t count, capacity;
};

void db_batch_add(struct db_batch *batch, struct db_args values);
struct db_args db_batch_args(const struct db_batch *batch);
void db_batch_drop(struct db_batch *batch);

/* The next values for an IN list of DB_CHUNK. A short last chunk repeats its last id, so that one
 * prepared statement serves every length. */
enum { DB_CHUNK = 128 };
struct db_args db_fill_chunk(struct db_value chunk[DB_CHUNK], struct db_args ids, size_t from);

/* Calls `visit` on each row of `select` ("SELECT a, b FROM t") whose `id` is in the first column of
 * `ids`. They are read a few at a time, so memory does not grow with the size of the rows. */
typedef bool db_row_visitor(const struct db_rows *row, void *arg, tide_error *err);
bool db_each_by_id(struct db *db, const char *select, struct db_rows *ids, db_row_visitor *visit,
                   void *arg, tide_error *err);

/* Deletes the rows of `table` whose `column` is one of `ids`. */
bool db_delete_by_id(struct db *db, const char *table, const char *column, struct db_args ids,
                     tide_error *err);
