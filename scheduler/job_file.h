/* job_file.h: the jobs of the configuration file, as the scheduler module's hooks. */
#pragma once

#include "executor/tidemark.h"

struct scheduler_config {
    tide_list jobs;
};
extern const tide_field scheduler_config_fields[];

bool job_file_validate(const tide_env *env, tide_error *err);
/* Applies only what the file has changed since it was last applied, so an operator's edit survives
 * a restart. A job that has left the file is paused. */
bool job_file_apply(const tide_env *env, tide_error *err);
void job_file_check(const tide_env *env, tide_report *report);

json_t *job_file_find(const tide_env *env, const char *name); /* The entry, borrowed, or NULL. */
