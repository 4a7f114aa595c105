#include "jobs/dingtalk/claim.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "base/time_text.h"

static void draft_from_params(struct work *work) {
    const struct sync_params *params = work->params;
    struct batch *batch = &work->batch;
    SCOPED(buf) urls = {0};
    for (size_t i = 0; i < work->sync->urls.count; i++)
        buf_printf(&urls, "%s%s", i ? "\n" : "", work->sync->urls.items[i]);
    batch->source_url = buf_take(&urls);
    batch->operator_id = mem_strdup(work->source.operator_id);
    if (params->start_window.given || params->end_window.given) {
        batch->window_start_ms = params->start_window.given ? params->start_window.ms : NEVER_MS;
        batch->window_end_ms = params->end_window.given ? params->end_window.ms : NEVER_MS;
        batch->windowed = work->sync->window_column != NULL;
    } else {
        batch->window_start_ms = floor_div(work->run->due_ms, MINUTE_MS) * MINUTE_MS;
        batch->window_end_ms = batch->window_start_ms + MINUTE_MS;
    }
}

static void draft_from_origin(struct batch *batch, const struct batch *origin) {
    batch->source_url = mem_strdup(origin->source_url);
    batch->operator_id = mem_strdup(origin->operator_id);
    batch->window_start_ms = origin->window_start_ms;
    batch->window_end_ms = origin->window_end_ms;
    batch->windowed = origin->windowed;
    batch->replay_of = origin->id;
}

bool claim_draft(struct work *work, tide_error *err) {
    char *starter = env_run_starter(work->env, work->run->first_id, err);
    if (!starter)
        return false;
    work->batch = (struct batch){.sync_name = mem_strdup(work->sync->name),
                                 .table = mem_strdup(work->sync->table),
                                 .triggered_by = starter,
                                 .job_log_id = work->run->id,
                                 .started_ms = tide_now_ms(work->env),
                                 .finished_ms = NEVER_MS,
                                 .snapshot_ms = NEVER_MS,
                                 .max_attempt = dingtalk_config(work->env)->max_attempt};
    if (work->origin.id)
        draft_from_origin(&work->batch, &work->origin);
    else
        draft_from_params(work);
    work->batch.windowed &= work->sync->window_column != NULL;
    return true;
}

static int compare_texts(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Sorted, so that moving a tab changes nothing. */
static void add_sheet_ids(struct buf *text, const char *sync, struct source_sheets sheets) {
    FREED char **ids = mem_array(sheets.count + 1, sizeof *ids);
    for (size_t i = 0; i < sheets.count; i++)
        ids[i] =
            mem_format("%s:%s:%s", sync, sheets.items[i].workbook_id, sheets.items[i].sheet_id);
    qsort(ids, sheets.count, sizeof *ids, compare_texts);
    buf_add_text(text, sheets.count ? "" : sync);
    for (size_t i = 0; i < sheets.count; i++) {
        buf_printf(text, "%s%s", i ? "," : "", ids[i]);
        free(ids[i]);
    }
}

static bool make_request_id(const struct work *work, struct source_sheets sheets, struct digest *id,
                            tide_error *err) {
    const struct zone *zone = env_zone(work->env);
    const struct batch *batch = &work->batch;
    SCOPED(buf) text = {0};
    buf_printf(&text, "%s|", batch->operator_id);
    add_sheet_ids(&text, work->sync->name, sheets);
    const int64_t window[] = {batch->window_start_ms, batch->window_end_ms};
    for (size_t i = 0; i < COUNT_OF(window); i++)
        buf_printf(&text, "|%s", window[i] == NEVER_MS ? "" : time_iso(window[i], zone).text);
    buf_printf(&text, "|%.10s", time_iso(work->run->due_ms, zone).text);
    /* New for each run, but the same on its every attempt. */
    if (work->params->force || batch->replay_of)
        buf_printf(&text, "|%" PRId64 "@%" PRId64, work->run->first_id, work->run->due_ms);
    return work_hash(text.data, text.length, id, err);
}

static bool failed_for_its_data(const struct batch *batch) {
    static const char *const codes[] = {SCHEMA_MISMATCH, TOO_MANY_BAD_ROWS, VERIFY_FAILED, SHRUNK};
    for (size_t i = 0; i < COUNT_OF(codes); i++)
        if (text_equal(batch->error_code, codes[i]))
            return true;
    return false;
}

static void take_up(struct batch *batch, const struct batch *draft) {
    if (failed_for_its_data(batch))
        batch->snapshot_ms = NEVER_MS;
    /* The mapping may have been given another table since. */
    batch->has_rows &= text_equal(batch->table, draft->table);
    mem_replace(&batch->table, draft->table);
    mem_replace(&batch->request_id, draft->request_id);
    mem_replace(&batch->failed_stage, NULL);
    mem_replace(&batch->error_code, NULL);
    mem_replace(&batch->error_message, NULL);
    batch->status = BATCH_CREATED;
    batch->windowed = draft->windowed;
    batch->finished_ms = NEVER_MS;
    batch->job_log_id = draft->job_log_id;
    batch->attempt = draft->attempt;
    batch->max_attempt = draft->max_attempt;
}

/* We hold the lease, so whatever else seems to be under way has lost its run. */
static bool abort_orphans(struct db *db, const char *table, int64_t now_ms, tide_error *err) {
    return db_exec(db,
                   "UPDATE sync_runs SET failed_stage = status, status = 'ABORTED',"
                   " stage_error_code = '" STOPPED "', stage_error_message = 'its run was lost',"
                   " finished_at = ?, updated_at = ? WHERE target_table = ? AND status IN ("
                   "'CREATED', 'FETCHING', 'SNAPSHOTTING', 'TRANSFORMING', 'LOADING', 'VERIFYING')",
                   DB_ARGS(db_millis(now_ms), db_millis(now_ms), db_text(table)), err) >= 0;
}

struct claim {
    const struct batch *draft;
    struct digest unlisted_id;
    int64_t now_ms;
    struct batch found;
    int64_t new_id;
};

static void claim_drop(struct claim *claim) {
    batch_drop(&claim->found);
}

static bool find_or_insert(struct db *db, void *arg, tide_error *err) {
    struct claim *claim = arg;
    struct batch *found = &claim->found;
    if (!abort_orphans(db, claim->draft->table, claim->now_ms, err) ||
        !batch_find_request(db, claim->draft->request_id, found, err) ||
        (!found->id && !batch_find_request(db, claim->unlisted_id.hex, found, err)))
        return false;
    if (!found->id) {
        claim->new_id = batch_insert(db, claim->draft, claim->now_ms, err);
        return claim->new_id > 0;
    }
    if (batch_is_settled(found))
        return true;
    take_up(found, claim->draft);
    return batch_update(db, found, claim->now_ms, err);
}

bool claim_batch(struct work *work, tide_error *err) {
    SCOPED(claim) claim = {.draft = &work->batch, .now_ms = tide_now_ms(work->env)};
    struct digest id;
    if (!make_request_id(work, work->sheets, &id, err) ||
        !make_request_id(work, (struct source_sheets){0}, &claim.unlisted_id, err))
        return false;
    mem_replace(&work->batch.request_id, id.hex);
    if (!lease_transact(work->lease, find_or_insert, &claim, err))
        return false;
    if (!claim.found.id) {
        work->batch.id = claim.new_id;
        work->claim = CLAIM_NEW;
        return true;
    }
    batch_drop(&work->batch);
    work->batch = claim.found;
    claim.found = (struct batch){0};
    work->claim = batch_is_settled(&work->batch) ? CLAIM_SETTLED : CLAIM_RESUMED;
    return true;
}
