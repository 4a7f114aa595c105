/* batch.h: whole definitions for many jobs, stored all together or not at all. Blocking.
 *
 * A turn may be refused only before it has changed anything, so everything is checked first. */
#pragma once

#include "scheduler/job_edit.h"

/* One turn holds up every fire, so it has to end. */
enum { BATCH_MOST_JOBS = 10000 };

struct batch {
    const tide_env *env;
    struct db *db;
    json_t *stored; /* Name -> normal definition, before the batch. */

    /* The rest is batch.c's. */
    json_t *graph;
    struct batch_item *items;
    size_t count;
};

/* Calls `plan`, which adds to the batch; then, unless it is a dry run, stores the jobs and calls
 * `also`, which may be NULL and can fail only with the database. All of that is one turn. */
typedef bool batch_planner(struct batch *batch, void *arg, tide_error *err);
typedef bool batch_writer(struct turn *turn, void *arg, tide_error *err);
bool batch_run(const tide_env *env, bool dry_run, batch_planner *plan, batch_writer *also,
               void *arg, tide_error *err);

/* A job is to have this normal definition, which may be the one that it has. For `in_step_with`,
 * see job_edit. An error starts with the field's name. */
bool batch_add(struct batch *batch, json_t *definition, tide_time in_step_with, tide_error *err);
/* Once all are added: what must hold between that job and the others. The same. */
bool batch_check(const struct batch *batch, const char *name, tide_error *err);
/* "added", "changed" or "unchanged". */
const char *batch_effect(const struct batch *batch, const json_t *definition);
/* "3 added, 0 changed, 5 unchanged.", of `total` jobs. The caller frees it. */
char *batch_summary(const struct batch *batch, size_t total, bool dry_run);
