#include "jobs/dingtalk/work.h"

#include <ctype.h>

enum { ROWS_PER_TICK = 1000 };

bool work_tick(struct work *work, tide_error *err) {
    if (++work->rows_done % ROWS_PER_TICK != 0)
        return true;
    enum batch_status stage = work->batch.status;
    int64_t total = batch_total(&work->batch, stage < BATCH_LOADING ? ROWS_READ : ROWS_LOADED);
    tide_progress(work->run, work->rows_done, stage == BATCH_FETCHING ? 0 : total,
                  batch_status_names[stage]);
    return tide_continue(work->env, err);
}

/* It can be settled without our knowing, if the reply to its last commit was lost. */
static bool save(struct db *db, void *arg, tide_error *err) {
    const struct work *work = arg;
    SCOPED(batch) stored = {0};
    return batch_get(db, work->batch.id, &stored, err) &&
           (batch_is_settled(&stored) ||
            batch_update(db, &work->batch, tide_now_ms(work->env), err));
}

bool work_save(struct work *work, tide_error *err) {
    return !work->lease || lease_transact(work->lease, save, work, err);
}

bool work_save_at_end(struct work *work, tide_error *err) {
    return !work->batch.id || lease_transact_at_end(work->lease, save, work, err);
}

bool work_hash(const char *bytes, size_t length, struct digest *out, tide_error *err) {
    if (!digest_hash(DIGEST_SHA256, bytes, length, out, err))
        return false;
    for (char *digit = out->hex; *digit; digit++)
        *digit = (char)tolower(*digit);
    return true;
}
