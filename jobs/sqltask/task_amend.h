/* task_amend.h: `sql requeue` and `sql cancel`. Tasks that are named change all together or not at
 * all. */
#pragma once

#include "executor/tidemark.h"

struct task_amend_input {
    const char *datasource;
    tide_texts task_ids;
    bool dead;
    const char *error, *reason;
};

extern const tide_field task_requeue_fields[];
json_t *task_amend_requeue(const tide_env *env, const void *input, tide_error *err);

extern const tide_field task_cancel_fields[];
json_t *task_amend_cancel(const tide_env *env, const void *input, tide_error *err);
