/* work.h: a run's work on one batch, as its stages share it. Blocking; the run's thread only.
 *
 *     CREATED       claim.c, target.c  the request finds or makes its batch, and the table is made
 *     FETCHING      snapshot.c         the service, or a stored snapshot -> `fetched`
 *     SNAPSHOTTING  snapshot.c         `fetched` -> sync_raw_rows and sync_frame_rows
 *     TRANSFORMING  transform.c        those -> `typed`, sync_bad_rows and sync_duplicate_rows
 *     LOADING       load.c             `typed` -> the target table
 *     VERIFYING     verify.c           the tables are counted, and the loaded rows read back
 *
 * A stage begins by removing what it wrote before, so it can be run again after any failure. */
#pragma once

#include "base/digest.h"
#include "jobs/dingtalk/batch.h"
#include "jobs/dingtalk/lease.h"
#include "jobs/dingtalk/source.h"
#include "jobs/dingtalk/spool.h"

struct sync_params {
    const char *sync;
    const char *operator_id;
    tide_time start_window, end_window;
    bool force;
    bool dry_run;
    int64_t replay;
};

struct work {
    tide_run *run;
    const tide_env *env;
    const struct sync_params *params;
    const struct sync *sync;
    struct lease *lease; /* NULL in a dry run, which writes nothing. */
    struct batch batch;
    struct batch origin; /* What a replay replays. */
    enum { CLAIM_NONE, CLAIM_NEW, CLAIM_RESUMED, CLAIM_SETTLED } claim;

    struct source source;
    struct source_sheets sheets;
    struct spool fetched; /* A part for each sheet. */
    size_t sheets_fetched;
    int64_t fetched_ms;
    struct spool typed;
    uint64_t checksum; /* Of the rows in `typed`. */

    const char *error_code; /* Set by a stage that knows why it failed. */
    int64_t rows_done;      /* In this stage. */
};

static inline bool work_blame(struct work *work, const char *error_code) {
    work->error_code = error_code;
    return false;
}

/* For each row of a stage: reports progress and looks for a kill, now and then. */
bool work_tick(struct work *work, tide_error *err);
/* Stores `batch`, unless the stored one is settled. */
bool work_save(struct work *work, tide_error *err);
bool work_save_at_end(struct work *work, tide_error *err); /* Even after a kill. */

/* SHA-256, with its hex in lower case, as sha256sum and SQL's SHA2 give it. */
bool work_hash(const char *bytes, size_t length, struct digest *out, tide_error *err);
