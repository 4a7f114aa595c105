#include "jobs/dingtalk/load.h"

#include "jobs/dingtalk/chunks.h"
#include "jobs/dingtalk/payload.h"
#include "jobs/dingtalk/target.h"

struct loading {
    struct work *work;
    struct chunk_writer writer;
    struct db_batch row;
    int64_t now_ms;
};

static void loading_drop(struct loading *loading) {
    chunk_writer_drop(&loading->writer);
    db_batch_drop(&loading->row);
}

static bool blame_target(struct work *work, const tide_error *err) {
    return work_blame(work, err->code == TIDE_INVALID ? TARGET_MISMATCH : NULL);
}

bool load_prepare(struct work *work, tide_error *err) {
    bool created = false;
    if (work->lease && !target_create(work->lease, work->sync, &created, err))
        return blame_target(work, err);
    work->batch.has_rows &= !created;
    return true;
}

static bool load_row(UNUSED int64_t number, const char *payload, void *arg, tide_error *err) {
    struct loading *loading = arg;
    struct work *work = loading->work;
    const char *rest = payload;
    loading->row.count = 0;
    db_batch_add(&loading->row, DB_ARGS(db_int(work->batch.id)));
    for (size_t i = 0; i < work->sync->columns.count; i++)
        db_batch_add(&loading->row, DB_ARGS(db_text(payload_next(&rest))));
    struct digest hash;
    if (!work_hash(payload, (size_t)(rest - payload), &hash, err))
        return false;
    work->checksum += payload_weight(&hash);
    db_batch_add(&loading->row, DB_ARGS(db_text(hash.hex), db_seconds(loading->now_ms)));
    return chunk_writer_add(&loading->writer, db_batch_args(&loading->row), err) &&
           work_tick(work, err);
}

bool load_rows(struct work *work, tide_error *err) {
    if (!work->lease)
        return true;
    if (!target_remove_rows(work->lease, &work->batch, err) ||
        !target_align(work->lease, work->sync, err))
        return blame_target(work, err);
    FREED char *table = mem_format("`%s`", work->sync->table);
    SCOPED(buf) columns = {0};
    buf_add_text(&columns, "sync_run_id");
    target_list_columns(&columns, work->sync, false);
    buf_add_text(&columns, ", payload_hash, updated_at");
    SCOPED(loading) loading = {
        .work = work,
        .writer = {.lease = work->lease, .table = table, .columns = columns.data},
        .now_ms = tide_now_ms(work->env)};
    work->checksum = 0;
    work->batch.has_rows = true;
    return work_save(work, err) && spool_walk(&work->typed, 0, load_row, &loading, err) &&
           chunk_writer_flush(&loading.writer, err);
}
