/* job_edit.h: the one way in which a job is created or changed, from the file or on request. */
#pragma once

#include "executor/host.h"
#include "scheduler/job_store.h"

/* The job that `definition` makes, if its handler takes its parameters. Pure. */
struct job *job_edit_check(const tide_env *env, json_t *definition, tide_error *err);

struct job_edit {
    const tide_env *env;
    json_t *changes;
    /* Someone who asks for a schedule that will never fire is told so. A file is only warned,
     * since a date that has passed must not keep the daemon from starting. */
    bool must_fire;
};

/* Applies the edit to `row`, which may be new, and stores it. A refusal changes nothing in the
 * store. Journal thread only. */
bool job_edit_apply(const struct job_edit *edit, struct job_row *row, struct turn *turn,
                    tide_error *err);

/* A new array of sentences on what may surprise the job's author. */
json_t *job_warnings(const struct job *job, int64_t now_ms);
