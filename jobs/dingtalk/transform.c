#include "jobs/dingtalk/transform.h"

#include "base/text.h"
#include "base/time_text.h"
#include "jobs/dingtalk/chunks.h"
#include "jobs/dingtalk/key_index.h"
#include "jobs/dingtalk/mapping.h"
#include "jobs/dingtalk/payload.h"
#include "jobs/dingtalk/snapshot.h"
#include "jobs/dingtalk/target.h"

#define PLACE_COLUMNS "sync_run_id, source_sheet_name, source_row_no, "

enum { MOST_SHOWN = 20, SHOWN_BYTES = 100000, MOST_WARNINGS = 100, KEY_SHOWN_BYTES = 256 };

struct pass {
    struct work *work;
    struct key_index keys;
    struct chunk_writer bad, duplicates;
    struct time_text window_start, window_end; /* As a sheet would have them; "" if open. */
    const struct column *window_column;        /* NULL unless the window filters. */
    struct buf payload;
    size_t shown_bytes;

    size_t sheet;
    struct mapping *mapping;
};

static void pass_drop(struct pass *pass) {
    key_index_drop(&pass->keys);
    chunk_writer_drop(&pass->bad);
    chunk_writer_drop(&pass->duplicates);
    buf_drop(&pass->payload);
    mapping_free(pass->mapping);
}

static struct batch_sheet *sheet_of(const struct pass *pass) {
    return &pass->work->batch.sheets[pass->sheet];
}

/* A new entry of that list in the run's result, or NULL if the list is long enough. */
static json_t *show(const struct pass *pass, const char *list_name, int64_t number) {
    json_t *list = json_object_get(pass->work->run->result, list_name);
    if (!list || json_array_size(list) >= MOST_SHOWN)
        return NULL;
    json_t *entry =
        json_pack("{so sI}", "sheet", json_text(sheet_of(pass)->name), "row", (json_int_t)number);
    json_push(list, entry);
    return entry;
}

static bool reject(struct pass *pass, int64_t number, const struct bad_cell *bad, tide_error *err) {
    struct batch_sheet *sheet = sheet_of(pass);
    sheet->rows[ROWS_BAD]++;
    json_t *shown = show(pass, "bad_rows", number);
    if (shown) {
        json_put(shown, "column", json_text(bad->column));
        json_put(shown, "value", json_text(bad->value));
        json_put(shown, "reason", json_text(bad->reason));
        tide_log(pass->work->run, "bad row: %s, row %" PRId64 ": %s", sheet->name, number,
                 bad->reason);
    }
    return chunk_writer_add(&pass->bad,
                            DB_ARGS(db_int(pass->work->batch.id), db_text(sheet->name),
                                    db_int(number), db_text(bad->column), db_text(bad->value),
                                    db_text(bad->reason)),
                            err);
}

static bool is_in_window(const struct pass *pass, const struct db_value *values) {
    if (!pass->window_column)
        return true;
    struct db_value value = values[pass->window_column - sync_column(pass->work->sync, 0)];
    if (value.type != DB_TEXT)
        return false;
    FREED char *time =
        mem_format("%s%s", value.text, pass->window_column->type == COLUMN_DATE ? " 00:00:00" : "");
    return strcmp(time, pass->window_start.text) >= 0 &&
           (!*pass->window_end.text || strcmp(time, pass->window_end.text) < 0);
}

static bool list_duplicate(struct pass *pass, int64_t number, struct row_place first,
                           tide_error *err) {
    SCOPED(buf) whole = {0};
    const char *rest = pass->payload.data;
    while (rest < pass->payload.data + pass->payload.length)
        buf_printf(&whole, "%s%s", whole.length ? ", " : "", payload_next(&rest));
    char key[KEY_SHOWN_BYTES];
    text_fit(key, sizeof key, buf_text(&whole));
    const char *first_sheet = pass->work->batch.sheets[first.sheet].name;
    sheet_of(pass)->rows[ROWS_DUPLICATE]++;
    json_t *shown = show(pass, "duplicates", number);
    if (shown) {
        json_put(shown, "key", json_text(key));
        json_put(shown, "first_sheet", json_text(first_sheet));
        json_put(shown, "first_row", json_integer(first.number));
    }
    return chunk_writer_add(&pass->duplicates,
                            DB_ARGS(db_int(pass->work->batch.id), db_text(sheet_of(pass)->name),
                                    db_int(number), db_text(key), db_text(first_sheet),
                                    db_int(first.number)),
                            err);
}

static void pack(struct pass *pass, const struct db_value *values, bool key_alone) {
    const struct sync *sync = pass->work->sync;
    buf_truncate(&pass->payload, 0);
    for (size_t i = 0; i < sync->columns.count; i++)
        if (!key_alone || sync_column(sync, i)->key)
            payload_add(&pass->payload, values[i]);
}

static void show_values(struct pass *pass, int64_t number) {
    pass->shown_bytes += pass->payload.length + pass->work->sync->columns.count * 32;
    json_t *shown = pass->shown_bytes < SHOWN_BYTES ? show(pass, "rows", number) : NULL;
    if (!shown)
        return;
    json_t *values = json_object();
    const char *rest = pass->payload.data;
    for (size_t i = 0; i < pass->work->sync->columns.count; i++)
        json_put(values, sync_column(pass->work->sync, i)->name, json_text(payload_next(&rest)));
    json_put(shown, "values", values);
    FREED char *text = json_write(values);
    tide_log(pass->work->run, "would load: %s, row %" PRId64 ": %s", sheet_of(pass)->name, number,
             text);
}

static bool keep(struct pass *pass, int64_t number, const struct db_value *values,
                 tide_error *err) {
    sheet_of(pass)->rows[ROWS_LOADED]++;
    pack(pass, values, false);
    if (pass->work->lease)
        return spool_add(&pass->work->typed, number, pass->payload.data, pass->payload.length, err);
    show_values(pass, number);
    return true;
}

static bool keep_if_first(struct pass *pass, int64_t number, const struct db_value *values,
                          tide_error *err) {
    struct row_place place = {(int64_t)pass->sheet, number};
    struct row_place first = place;
    struct digest key;
    pack(pass, values, true);
    if (pass->payload.length > 0 &&
        !(digest_hash(DIGEST_SHA256, pass->payload.data, pass->payload.length, &key, err) &&
          key_index_note(&pass->keys, &key, place, &first, err)))
        return false;
    bool is_first = first.sheet == place.sheet && first.number == number;
    return is_first ? keep(pass, number, values, err) : list_duplicate(pass, number, first, err);
}

static bool transform_row(int64_t number, const char *text, void *arg, tide_error *err) {
    struct pass *pass = arg;
    json_auto_t *raw = snapshot_parse_row(number, text, err);
    if (!raw)
        return work_blame(pass->work, VERIFY_FAILED);
    if (!work_tick(pass->work, err))
        return false;
    if (mapping_classify(pass->mapping, number, raw) != ROW_DATA)
        return true;
    struct bad_cell bad;
    const struct db_value *values = mapping_convert(pass->mapping, raw, &bad);
    if (!values)
        return reject(pass, number, &bad, err);
    if (is_in_window(pass, values))
        return keep_if_first(pass, number, values, err);
    sheet_of(pass)->rows[ROWS_FILTERED]++;
    return true;
}

static void gather_warnings(const struct pass *pass) {
    json_t *all = pass->work->batch.warnings;
    json_auto_t *warnings = mapping_warnings(pass->mapping);
    for (size_t i = 0; i < json_array_size(warnings) && json_array_size(all) < MOST_WARNINGS; i++) {
        FREED char *text = mem_format("sheet \"%s\": %s", sheet_of(pass)->name,
                                      json_string_value(json_array_get(warnings, i)));
        json_push(all, json_text(text));
    }
}

static bool transform_sheet(struct pass *pass, tide_error *err) {
    struct work *work = pass->work;
    mapping_free(pass->mapping);
    pass->mapping = mapping_new(work->sync);
    if (!(work->lease ? snapshot_walk(work->env, work->batch.id, sheet_of(pass)->name,
                                      transform_row, pass, err)
                      : spool_walk(&work->fetched, pass->sheet, transform_row, pass, err)))
        return false;
    if (!mapping_check(pass->mapping, err))
        return work_blame(work, SCHEMA_MISMATCH);
    gather_warnings(pass);
    return chunk_writer_flush(&pass->bad, err) && chunk_writer_flush(&pass->duplicates, err);
}

static bool start_afresh(struct work *work, tide_error *err) {
    struct batch *batch = &work->batch;
    for (size_t i = 0; i < batch->sheet_count; i++)
        for (size_t count = ROWS_LOADED; count < ROW_COUNTS; count++)
            batch->sheets[i].rows[count] = 0;
    json_decref(batch->warnings);
    batch->warnings = json_array();
    json_put(work->run->result, "bad_rows", json_array());
    json_put(work->run->result, "duplicates", json_array());
    if (!work->lease) {
        json_put(work->run->result, "rows", json_array());
        return true;
    }
    return target_remove_rows(work->lease, batch, err) &&
           chunks_delete(work->lease, "sync_bad_rows", batch->id, err) &&
           chunks_delete(work->lease, "sync_duplicate_rows", batch->id, err) &&
           spool_begin(&work->typed, 0, err);
}

static bool judge_bad_rows(struct work *work, tide_error *err) {
    int64_t bad = batch_total(&work->batch, ROWS_BAD);
    int64_t all = batch_total(&work->batch, ROWS_FETCHED);
    if (bad * 100 <= all * work->sync->max_bad_percent)
        return true;
    tide_fail(err, TIDE_FAILED,
              "%" PRId64 " of %" PRId64 " rows are bad, more than max_bad_percent (%" PRId64 ")",
              bad, all, work->sync->max_bad_percent);
    if (work->lease)
        tide_fail(err, TIDE_FAILED, "%s; `tidemark sync bad-rows %" PRId64 "` lists them",
                  err->text, work->batch.id);
    return work_blame(work, TOO_MANY_BAD_ROWS);
}

static struct time_text bound_text(const struct work *work, int64_t ms) {
    return ms == NEVER_MS ? (struct time_text){""} : time_local(ms, env_zone(work->env));
}

bool transform_rows(struct work *work, tide_error *err) {
    const struct batch *batch = &work->batch;
    SCOPED(pass) pass = {
        .work = work,
        .keys = {.fd = -1},
        .bad = {.lease = work->lease,
                .table = "sync_bad_rows",
                .columns = PLACE_COLUMNS "column_name, cell_value, reason"},
        .duplicates = {.lease = work->lease,
                       .table = "sync_duplicate_rows",
                       .columns = PLACE_COLUMNS "key_value, first_sheet_name, first_row_no"},
        .window_start = bound_text(work, batch->window_start_ms),
        .window_end = bound_text(work, batch->window_end_ms),
        .window_column =
            batch->windowed ? sync_column_named(work->sync, work->sync->window_column) : NULL};
    if (!start_afresh(work, err) || !key_index_open(&pass.keys, batch_total(batch, ROWS_READ), err))
        return false;
    for (; pass.sheet < batch->sheet_count; pass.sheet++)
        if (!transform_sheet(&pass, err))
            return tide_wrap(err, "sheet \"%s\"", sheet_of(&pass)->name);
    return judge_bad_rows(work, err);
}
