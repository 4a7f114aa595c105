/* yaml_jobs.h: the operations that keep jobs as YAML: export, diff and apply. */
#pragma once

#include "executor/tidemark.h"

struct yaml_input {
    const char *file;
    bool dry_run, partial;
};
extern const tide_field yaml_diff_fields[];
extern const tide_field yaml_apply_fields[];

json_t *yaml_jobs_export(const tide_env *env, const void *input, tide_error *err);
json_t *yaml_jobs_diff(const tide_env *env, const void *input, tide_error *err);
json_t *yaml_jobs_apply(const tide_env *env, const void *input, tide_error *err);
