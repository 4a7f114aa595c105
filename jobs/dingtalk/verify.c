#include "jobs/dingtalk/verify.h"

#include "base/text.h"
#include "executor/data.h"
#include "jobs/dingtalk/chunks.h"
#include "jobs/dingtalk/payload.h"
#include "jobs/dingtalk/target.h"

static bool expect_rows(const tide_env *env, const struct batch *batch, const char *table,
                        int64_t expected, tide_error *err) {
    FREED char *sql = mem_format("SELECT COUNT(*) FROM `%s` WHERE sync_run_id = ?", table);
    SCOPED(db) *db = data_connection(env, err);
    int64_t found = 0;
    return db && db_query_int(db, sql, DB_ARGS(db_int(batch->id)), &found, err) &&
           (found == expected ||
            tide_fail(err, TIDE_CONFLICT,
                      "%s has %" PRId64 " rows of this batch, and should have %" PRId64, table,
                      found, expected));
}

bool verify_counts(const tide_env *env, const struct batch *batch, tide_error *err) {
    int64_t fetched = batch_total(batch, ROWS_FETCHED);
    int64_t bad = batch_total(batch, ROWS_BAD);
    int64_t duplicates = batch_total(batch, ROWS_DUPLICATE);
    int64_t rest = fetched - bad - duplicates - batch_total(batch, ROWS_FILTERED);
    return expect_rows(env, batch, "sync_raw_rows", fetched, err) &&
           expect_rows(env, batch, "sync_frame_rows", batch_total(batch, ROWS_READ) - fetched,
                       err) &&
           expect_rows(env, batch, "sync_bad_rows", bad, err) &&
           expect_rows(env, batch, "sync_duplicate_rows", duplicates, err) &&
           expect_rows(env, batch, batch->table, rest, err);
}

enum { ID_COLUMN, HASH_COLUMN, FIRST_MAPPED_COLUMN };

static bool hash_row(const struct sync *sync, const struct db_rows *row, struct digest *hash,
                     tide_error *err) {
    SCOPED(buf) payload = {0};
    for (size_t i = 0; i < sync->columns.count; i++) {
        const char *text = db_get_text(row, FIRST_MAPPED_COLUMN + (int)i);
        bool is_decimal = text && sync_column(sync, i)->type == COLUMN_DECIMAL;
        FREED char *decimal = is_decimal ? payload_unpadded(text) : NULL;
        payload_add(&payload, db_text(is_decimal ? decimal : text));
    }
    return work_hash(payload.data, payload.length, hash, err);
}

static bool find_first_id(const struct work *work, int64_t *id, tide_error *err) {
    FREED char *sql =
        mem_format("SELECT MIN(id) FROM `%s` WHERE sync_run_id = ?", work->sync->table);
    SCOPED(db) *db = data_connection(work->env, err);
    return db && db_query_int(db, sql, DB_ARGS(db_int(work->batch.id)), id, err);
}

/* Finds what a count cannot: a value that a trigger, a person or the column's type has changed. */
static bool verify_values(struct work *work, tide_error *err) {
    const char *table = work->sync->table;
    SCOPED(buf) sql = {0};
    buf_add_text(&sql, "SELECT id, payload_hash");
    target_list_columns(&sql, work->sync, false);
    /* The + 0 makes it walk the ids, where the batch's rows come last. MariaDB would take the
     * batch's index, and read that from its start for every chunk. */
    buf_printf(&sql, " FROM `%s` WHERE sync_run_id + 0 = ? AND id > ? ORDER BY id LIMIT ?", table);
    SCOPED(chunk_reader) reader = {work->env, sql.data, DB_ARGS(db_int(work->batch.id)), 0, NULL};
    if (!find_first_id(work, &reader.first, err))
        return false;
    uint64_t checksum = 0;
    while (chunk_reader_step(&reader, err)) {
        if (!reader.row)
            return checksum == work->checksum ||
                   tide_fail(err, TIDE_CONFLICT, "the rows in %s are not those loaded", table);
        struct digest hash;
        if (!hash_row(work->sync, reader.row, &hash, err) || !work_tick(work, err))
            return false;
        if (!text_equal(hash.hex, db_get_text(reader.row, HASH_COLUMN)))
            return tide_fail(err, TIDE_CONFLICT,
                             "the row of %s with id %" PRId64 " is not as it was loaded", table,
                             db_get_int(reader.row, ID_COLUMN));
        checksum += payload_weight(&hash);
    }
    return false;
}

/* A sheet that was deleted and made again has a new id, and one that was renamed a new name. */
static int64_t loaded_now(const struct batch *batch, const struct batch_sheet *before) {
    int64_t by_name = 0;
    for (size_t i = 0; i < batch->sheet_count; i++) {
        if (text_equal(batch->sheets[i].id, before->id))
            return batch->sheets[i].rows[ROWS_LOADED];
        if (text_equal(batch->sheets[i].name, before->name))
            by_name = batch->sheets[i].rows[ROWS_LOADED];
    }
    return by_name;
}

/* An old snapshot is held against the batch before it, since a rollback can make it current. */
static bool guard_against_shrinking(struct work *work, tide_error *err) {
    const struct batch *batch = &work->batch;
    if (batch->windowed)
        return true; /* It is never the current one. */
    SCOPED(batch) current = {0};
    SCOPED(db) *db = data_connection(work->env, err);
    if (!db || !batch_find_before(db, batch, &current, err))
        return false;
    for (size_t i = 0; i < current.sheet_count; i++) {
        int64_t before = current.sheets[i].rows[ROWS_LOADED];
        int64_t now = loaded_now(batch, &current.sheets[i]);
        if ((before - now) * 100 <= before * work->sync->max_shrink_percent)
            continue;
        tide_fail(err, TIDE_FAILED,
                  "sheet \"%s\" fell from %" PRId64 " rows in batch %" PRId64 " to %" PRId64
                  ", by more than max_shrink_percent (%" PRId64 ")",
                  current.sheets[i].name, before, current.id, now, work->sync->max_shrink_percent);
        if (work->lease)
            tide_fail(err, TIDE_FAILED,
                      "%s; if that is right, run `tidemark sync accept %" PRId64 "`", err->text,
                      batch->id);
        return work_blame(work, SHRUNK);
    }
    return true;
}

bool verify_batch(struct work *work, tide_error *err) {
    if (work->lease && !(verify_counts(work->env, &work->batch, err) && verify_values(work, err)))
        return work_blame(work, err->code == TIDE_CONFLICT ? VERIFY_FAILED : NULL);
    return guard_against_shrinking(work, err);
}
