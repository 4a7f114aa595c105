#include "sql/bulk.h"

#include <string.h>

void db_batch_add(struct db_batch *batch, struct db_args values) {
    if (!batch->values || batch->count + values.count > batch->capacity) {
        batch->capacity = MAX(batch->capacity * 2, batch->count + values.count);
        batch->values = mem_resize(batch->values, batch->capacity, sizeof *batch->values);
    }
    memcpy(batch->values + batch->count, values.values, values.count * sizeof *batch->values);
    batch->count += values.count;
}

struct db_args db_batch_args(const struct db_batch *batch) {
    return (struct db_args){batch->values, batch->count};
}

void db_batch_drop(struct db_batch *batch) {
    free(batch->values);
}

struct db_args db_fill_chunk(struct db_value chunk[DB_CHUNK], struct db_args ids, size_t from) {
    for (size_t i = 0; i < DB_CHUNK; i++)
        chunk[i] = ids.values[MIN(from + i, ids.count - 1)];
    return (struct db_args){chunk, DB_CHUNK};
}

bool db_each_by_id(struct db *db, const char *select, struct db_rows *ids, db_row_visitor *visit,
                   void *arg, tide_error *err) {
    SCOPED(db_batch) all = {0};
    while (db_next(ids))
        db_batch_add(&all, DB_ARGS(db_int(db_get_int(ids, 0))));
    FREED char *marks = db_placeholders(DB_CHUNK);
    FREED char *sql = mem_format("%s WHERE id IN (%s) ORDER BY id", select, marks);
    struct db_value chunk[DB_CHUNK];
    for (size_t from = 0; from < all.count; from += DB_CHUNK) {
        SCOPED(db_rows) *rows =
            db_query(db, sql, db_fill_chunk(chunk, db_batch_args(&all), from), err);
        if (!rows)
            return false;
        while (db_next(rows))
            if (!visit(rows, arg, err))
                return false;
    }
    return true;
}

bool db_delete_by_id(struct db *db, const char *table, const char *column, struct db_args ids,
                     tide_error *err) {
    FREED char *marks = db_placeholders(DB_CHUNK);
    FREED char *sql = mem_format("DELETE FROM %s WHERE %s IN (%s)", table, column, marks);
    struct db_value chunk[DB_CHUNK];
    for (size_t from = 0; from < ids.count; from += DB_CHUNK)
        if (db_exec(db, sql, db_fill_chunk(chunk, ids, from), err) < 0)
            return false;
    return true;
}
