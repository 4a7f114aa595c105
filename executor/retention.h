/* retention.h: deletes old runs, their logs, alarms and audit rows. Blocking. */
#pragma once

#include "sql/db.h"

/* Deletes one small batch of what ended before `cutoff_ms`, in a transaction of its own, so that
 * no fire waits long for it. Sets `more` if it found anything. */
bool retention_sweep(struct db *db, int64_t cutoff_ms, bool *more, tide_error *err);
/* The latest due time in job_log; NEVER_MS if it is empty. */
bool retention_newest_ms(struct db *db, int64_t *due_ms, tide_error *err);
