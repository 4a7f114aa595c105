/* job_edit.h: the one way in which a job is created or changed, from the file or on request. */
#pragma once

#include "executor/host.h"
#include "scheduler/job_store.h"

/* The job that `definition` makes, if its handler takes its parameters. Pure. */
struct job *job_edit_check(const tide_env *env, json_t *definition, tide_error *err);

/* The same for a stored job under `override`, which may be NULL. Pure. */
struct job *job_edit_check_row(const tide_env *env, const struct job_row *row, json_t *override,
                               tide_error *err);

/* The job that the file's `changes` would leave in force, over an operator's edits and the active
 * override. Pure. */
struct job *job_edit_try_from_file(const tide_env *env, const struct job_row *row, json_t *changes,
                                   tide_error *err);

struct job_edit {
    const tide_env *env;
    json_t *changes;
    /* The file brings its zone with it, whereas a command, which may have been given other
     * settings, leaves a job in the zone that it had. And a file's schedule may have no fire to
     * come, since a date that has passed must not keep the daemon from starting. */
    bool is_from_file;
    bool resets; /* Forget how far the job had got, and start from now. */
};

/* Applies the edit to `row`, which may be new, and stores it. A refusal changes nothing in the
 * store. Journal thread only. */
bool job_edit_apply(const struct job_edit *edit, struct job_row *row, struct turn *turn,
                    tide_error *err);

/* Gives `row` its part of an override, or with NULL takes it away, as of `at_ms`, which may have
 * passed. It refuses nothing, so an override can always end. Journal thread only. */
bool job_edit_override(struct job_row *row, json_t *override, int64_t at_ms, struct turn *turn,
                       tide_error *err);

/* A new array of sentences on what may surprise the job's author. */
json_t *job_warnings(const struct job *job, int64_t now_ms);
