/* override.h: a change to several jobs at once that reverts by itself.
 *
 * While it is active, each job's row carries its part beside the untouched definition, so whatever
 * reads a job sees it. Journal thread only, but for the pure parts. */
#pragma once

#include "scheduler/job_edit.h"

enum override_state { OVERRIDE_PENDING, OVERRIDE_ACTIVE, OVERRIDE_ENDED };

struct override {
    int64_t id;
    char *profile; /* Or NULL. */
    json_t *jobs;  /* {"job": {changes}} */
    int64_t starts_ms, until_ms;
    enum override_state state;
    char *note; /* How it ended. */
};

void override_drop(struct override *override);
json_t *override_to_json(const struct override *override, const struct zone *zone);
/* Refuses what an override may not change. The error starts with the job's name. Pure. */
bool override_check_shape(json_t *jobs, tide_error *err);

/* Checks all of it, and returns for each job what it is and would be. Changes nothing. */
json_t *override_preview(const tide_env *env, const struct override *override, struct turn *turn,
                         tide_error *err);
/* Stores one that has been previewed in this turn, and starts it if its time has come. */
bool override_create(const tide_env *env, struct override *override, struct turn *turn,
                     tide_error *err);
bool override_end(const tide_env *env, struct override *override, int64_t at_ms, const char *note,
                  struct turn *turn, tide_error *err);

/* Starts and ends those whose time has come, as of that time. */
bool overrides_advance(const tide_env *env, struct turn *turn, tide_error *err);
