/* steps.h: tasks whose `sql_params` is {"steps": [...]}. Any thread; everything blocks.
 *
 * The caller owns the task's row. This owns what the steps do, and decides how each attempt ends.
 * A task that is partly done must not be left in status 4 by any other way than these. */
#pragma once

#include "executor/tidemark.h"
#include "sql/db.h"

struct datasource;

bool steps_are_in(const char *sql_params); /* Whether it is meant as an object. Accepts NULL. */

enum steps_verdict {
    STEPS_SUCCEEDED,
    STEPS_POSTPONED, /* Try again soon; no attempt was used. */
    STEPS_FAILED,    /* Back off and try again, even past max_retry_count. */
    STEPS_DEAD,      /* Status 4 and an alarm, however many attempts are left. */
    STEPS_CANCELLED, /* Status 4 and no alarm: the end of what steps_cancel began. */
};

/* A row of sql_retry_record. */
struct steps_task {
    const tide_env *env;
    struct datasource *home; /* Where the row is. */
    int64_t id;
    const char *task_id;
    const char *sql_params;
    int64_t retry_count; /* Before this attempt. */
    int64_t max_retry_count;
};

/* Both run inside a transaction on the task's home, and may be run again if it is rolled back. */
struct steps_claim {
    /* Locks the row, and fails if the claim is no longer this worker's. */
    db_work *hold;
    /* Writes how the attempt ended, after `hold`. `message` is for error_msg, and may be NULL. */
    bool (*record)(struct db *db, enum steps_verdict verdict, const char *message, void *arg,
                   tide_error *err);
    void *arg;
};

/* One attempt. True if what `record` was last given has committed. After false the row may still
 * be claimed, and it is safe to attempt it again. Hold no connection while calling this. */
bool steps_attempt(const struct steps_task *task, const struct steps_claim *claim, tide_error *err);

/* For `sql cancel`, inside the transaction that has locked the row. If `*deferred`, steps may have
 * committed: make the row due instead of dead, and its next attempt compensates them. */
bool steps_cancel(struct db *db, const struct steps_task *task, const char *reason, bool *deferred,
                  tide_error *err);

/* For `sql show`: a new array of {step, datasource, state, sql}, empty if the steps cannot be read.
 * Requeueing needs no call. */
json_t *steps_describe(const struct steps_task *task, tide_error *err);

/* Forgets a bounded number of tasks that ended long ago, and their markers. Once a run will do. */
bool steps_forget_old(const tide_env *env, struct datasource *home, tide_error *err);
