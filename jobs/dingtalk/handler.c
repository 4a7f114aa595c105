#include "jobs/dingtalk/handler.h"

#include <inttypes.h>

#include "base/secret.h"
#include "base/text.h"
#include "executor/data.h"
#include "jobs/dingtalk/claim.h"
#include "jobs/dingtalk/expiry.h"
#include "jobs/dingtalk/load.h"
#include "jobs/dingtalk/snapshot.h"
#include "jobs/dingtalk/transform.h"
#include "jobs/dingtalk/verify.h"

#define PARAM(member, key) TIDE_FIELD_AS(struct sync_params, member, key)
static const tide_field param_fields[] = {
    {PARAM(sync, "sync"), .max = 100, .help = "Which of dingtalk.syncs, if there are several"},
    {PARAM(operator_id, "operatorId"), .max = 128,
     .help = "The unionId to read as (default: dingtalk.operator_id)"},
    {PARAM(start_window, "startWindow"),
     .help = "The window's first instant (default: the minute in which the run is due)"},
    {PARAM(end_window, "endWindow"), .help = "The first instant after the window"},
    {PARAM(force, "force"), .help = "Make a new batch, even if this request has one"},
    {PARAM(dry_run, "dryRun"), .help = "Show what would load and what would not; store nothing"},
    {PARAM(replay, "replay"), .min = 0, .max = INT64_MAX,
     .help = "Read the stored snapshot of this batch instead of the sheets"},
    {0},
};

static bool check_params(const void *given, tide_error *err) {
    const struct sync_params *params = given;
    tide_time start = params->start_window;
    tide_time end = params->end_window;
    if (params->replay && (start.given || end.given))
        return tide_fail(err, TIDE_INVALID, "replay: a replay keeps the window of its batch");
    return !start.given || !end.given || start.ms < end.ms ||
           tide_fail(err, TIDE_INVALID, "endWindow: must be later than startWindow");
}

static void work_drop(struct work *work) {
    batch_drop(&work->batch);
    batch_drop(&work->origin);
    source_sheets_drop(&work->sheets);
    spool_drop(&work->fetched);
    spool_drop(&work->typed);
}

const struct sync *sheet_sync_find_origin(const tide_env *env, int64_t id, struct batch *origin,
                                          tide_error *err) {
    SCOPED(db) *db = data_connection(env, err);
    if (!db || !batch_get(db, id, origin, err))
        return NULL;
    if (origin->snapshot_ms != NEVER_MS)
        return sync_find(env, origin->sync_name, err);
    tide_fail(err, TIDE_CONFLICT, "batch %" PRId64 " has no complete snapshot to replay", id);
    return NULL;
}

static bool find_sync(struct work *work, tide_error *err) {
    const struct sync_params *params = work->params;
    bool has_operator = params->operator_id && *params->operator_id;
    work->source.operator_id =
        has_operator ? params->operator_id : dingtalk_config(work->env)->operator_id;
    if (!dingtalk_config_require(work->env, err))
        return false;
    work->sync = params->replay
                     ? sheet_sync_find_origin(work->env, params->replay, &work->origin, err)
                     : sync_find(work->env, params->sync, err);
    return work->sync &&
           (params->replay || work->source.operator_id ||
            tide_fail(err, TIDE_INVALID, "set dingtalk.operator_id, or give operatorId"));
}

/* One attempt */

static bool (*const stages[])(struct work *, tide_error *) = {
    [BATCH_CREATED] = load_prepare,        [BATCH_FETCHING] = snapshot_fetch,
    [BATCH_SNAPSHOTTING] = snapshot_store, [BATCH_TRANSFORMING] = transform_rows,
    [BATCH_LOADING] = load_rows,           [BATCH_VERIFYING] = verify_batch,
};

static bool advance(struct work *work, tide_error *err) {
    bool resumes = false;
    if (work->batch.status == BATCH_CREATED && !snapshot_is_usable(work, &resumes, err))
        return false;
    if (resumes)
        tide_log(work->run, "resuming batch %" PRId64 " from its snapshot", work->batch.id);
    work->batch.status = resumes ? BATCH_TRANSFORMING : work->batch.status + 1;
    if (work->batch.status == BATCH_SUCCESS)
        work->batch.finished_ms = tide_now_ms(work->env);
    return true;
}

static bool run_stages(struct work *work, tide_error *err) {
    while (work_save(work, err)) {
        if (work->batch.status == BATCH_SUCCESS)
            return true;
        work->rows_done = 0;
        tide_progress(work->run, 0, 0, batch_status_names[work->batch.status]);
        if (!stages[work->batch.status](work, err) || !advance(work, err))
            return false;
    }
    return false;
}

static bool take_lease(struct work *work, bool *is_busy, tide_error *err) {
    int64_t holder = 0;
    if (!lease_take(work->lease, work->run->id, &holder, err))
        return false;
    *is_busy = holder != work->run->id;
    return !*is_busy ||
           tide_fail(err, TIDE_BUSY, "run %" PRId64 " is writing to %s", holder, work->sync->table);
}

/* It goes on from wherever the one before it failed. */
static bool attempt(struct work *work, bool *is_busy, tide_error *err) {
    work->error_code = NULL;
    work->source.fault = (struct source_fault){0};
    if (work->lease && !take_lease(work, is_busy, err))
        return false;
    if (!work->origin.id && work->sheets.count == 0 &&
        !source_list(&work->source, work->sync, &work->sheets, err)) {
        source_sheets_drop(&work->sheets);
        return work_blame(work, work->source.fault.code);
    }
    if (work->lease && work->claim == CLAIM_NONE && !claim_batch(work, err))
        return false;
    return work->claim == CLAIM_SETTLED || run_stages(work, err);
}

/* Failures */

static const char *name_failure(const struct work *work, const tide_error *err) {
    if (err->code == TIDE_CANCELLED)
        return STOPPED;
    if (work->error_code)
        return work->error_code;
    return err->code == TIDE_UNAVAILABLE || err->code == TIDE_BUSY ? DB_CONN_ERROR : STORE_ERROR;
}

static bool may_pass(const struct work *work, const tide_error *err) {
    const struct source_fault *fault = &work->source.fault;
    return err->code != TIDE_CANCELLED &&
           (fault->retry || fault->edited || text_equal(name_failure(work, err), DB_CONN_ERROR));
}

static bool wait_to_retry(struct work *work, tide_error *err) {
    int64_t backoff_ms = ((INT64_C(1) << MIN(work->batch.attempt, 20)) + 1) * SECOND_MS;
    int64_t wait_ms =
        MAX(MIN(backoff_ms, dingtalk_config(work->env)->max_wait_ms), work->source.fault.wait_ms);
    tide_log(work->run, "attempt %" PRId64 " of %" PRId64 ": %s: %s; again in %" PRId64 " ms",
             work->batch.attempt, work->batch.max_attempt, name_failure(work, err), err->text,
             wait_ms);
    return tide_sleep(work->env, wait_ms, err);
}

static void record_failure(struct work *work, tide_error *err) {
    const char *code = name_failure(work, err);
    tide_error unsaved;
    if (work->claim == CLAIM_NONE && work->lease && work->lease->fence && work->source.fault.code) {
        if (!claim_batch(work, &unsaved))
            tide_log(work->run, "the failure is not in sync_runs: %s", unsaved.text);
        if (work->claim != CLAIM_SETTLED)
            work->batch.status = BATCH_FETCHING;
    }
    if (work->batch.status == BATCH_SUCCESS) /* It was saving that failed. */
        work->batch.status = BATCH_VERIFYING;
    FREED char *message = secret_safe_copy(err->text, sizeof err->text);
    batch_stop(&work->batch, err->code == TIDE_CANCELLED ? BATCH_ABORTED : BATCH_FAILED, code,
               message);
    work->batch.finished_ms = tide_now_ms(work->env);
    for (size_t i = 0; work->lease && !work->batch.has_rows && i < work->batch.sheet_count; i++)
        work->batch.sheets[i].rows[ROWS_LOADED] = 0; /* They were only ready to be. */
    if (!work_save_at_end(work, &unsaved))
        tide_log(work->run, "the failure is not in sync_runs: %s", unsaved.text);
    if (err->code != TIDE_CANCELLED)
        tide_fail(err, TIDE_FAILED, "%s: %s", code, message);
}

static bool attempt_until_done(struct work *work, bool *is_busy, tide_error *err) {
    for (work->batch.attempt = 1; !attempt(work, is_busy, err); work->batch.attempt++) {
        if (*is_busy)
            return false;
        if (!may_pass(work, err) && err->code != TIDE_CANCELLED)
            tide_give_up(work->run);
        if (!may_pass(work, err) || work->batch.attempt >= work->batch.max_attempt ||
            !wait_to_retry(work, err)) {
            record_failure(work, err);
            return false;
        }
    }
    return true;
}

/* The run */

static void report(const struct work *work) {
    const struct batch *batch = &work->batch;
    json_auto_t *shown = batch_to_json(batch, env_zone(work->env));
    json_object_update(work->run->result, shown);
    json_put(work->run->result, "dry_run", json_boolean(!work->lease));
    json_put(work->run->result, "repeated", json_boolean(work->claim == CLAIM_SETTLED));
    json_put(work->run->result, "calls", json_integer(work->source.calls));
    for (size_t i = 0; i < json_array_size(batch->warnings); i++)
        tide_log(work->run, "warning: %s", json_string_value(json_array_get(batch->warnings, i)));
    if (work->claim == CLAIM_SETTLED)
        tide_log(work->run,
                 "this request has been done, as batch %" PRId64 "; `force` makes another",
                 batch->id);
    if (!work->lease && batch->error_code)
        tide_log(work->run, "it would fail as %s: %s", batch->error_code, batch->error_message);
    if (work->lease && !batch->id)
        return;
    FREED char *subject = work->lease ? mem_format("batch %" PRId64, batch->id) : NULL;
    tide_log(work->run,
             "%s: %s; of %" PRId64 " rows, %" PRId64 " loaded, %" PRId64 " bad, %" PRId64
             " duplicate, %" PRId64 " filtered",
             subject ? subject : "dry run", batch_status_names[batch->status],
             batch_total(batch, ROWS_FETCHED), batch_total(batch, ROWS_LOADED),
             batch_total(batch, ROWS_BAD), batch_total(batch, ROWS_DUPLICATE),
             batch_total(batch, ROWS_FILTERED));
}

/* The batch stands whatever becomes of this. */
static void expire_old_batches(const struct work *work) {
    if (!work->batch.id || work->sync->keep_days == 0 ||
        text_equal(work->batch.error_code, STOPPED) ||
        text_equal(work->batch.error_code, DB_CONN_ERROR))
        return;
    tide_error err;
    int64_t count =
        expiry_sweep(work->lease, tide_now_ms(work->env) - work->sync->keep_days * DAY_MS, &err);
    if (count < 0)
        tide_log(work->run, "warning: old batches are left for the next run: %s", err.text);
    else if (count > 0)
        tide_log(work->run, "batches removed, being older than keep_days: %" PRId64, count);
}

static bool run_sync(tide_run *run, const void *given, tide_error *err) {
    const struct sync_params *params = given;
    if (run->shard_index > 0) {
        json_put(run->result, "skipped", json_text("the first shard does the whole batch"));
        return true;
    }
    SCOPED(work) work = {.run = run, .env = run->env, .params = params, .source.env = run->env};
    if (!find_sync(&work, err) || !claim_draft(&work, err)) {
        if (err->code != TIDE_UNAVAILABLE && err->code != TIDE_BUSY)
            tide_give_up(run);
        return false;
    }
    SCOPED(lease) lease = {.env = run->env, .table = work.sync->table};
    work.lease = params->dry_run ? NULL : &lease;
    bool is_busy = false;
    bool succeeded = attempt_until_done(&work, &is_busy, err);
    if (is_busy) {
        tide_run_again(run, 1);
        return false;
    }
    report(&work);
    expire_old_batches(&work);
    /* A dry run that has shown what the guards would say has done its job. */
    return succeeded || (params->dry_run && (text_equal(work.error_code, TOO_MANY_BAD_ROWS) ||
                                             text_equal(work.error_code, SHRUNK)));
}

const tide_handler sheet_sync_handler = {
    .name = "DingTalkSheetSyncJobHandler",
    .description = "Copies DingTalk sheets into a table, as a batch that can be rolled back",
    .params = TIDE_TABLE(struct sync_params, param_fields),
    .idempotent = true,
    .check = check_params,
    .run = run_sync,
};
