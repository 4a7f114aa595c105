/* amend.h: what a person can do to a batch: `sync replay`, `rollback` and `accept`. Blocking. */
#pragma once

#include "executor/tidemark.h"

struct replay_input {
    int64_t id;
    bool dry_run;
};
extern const tide_field replay_fields[];

json_t *amend_replay(const tide_env *env, const void *input, tide_error *err);
/* These take a struct batch_input. */
json_t *amend_rollback(const tide_env *env, const void *input, tide_error *err);
json_t *amend_accept(const tide_env *env, const void *input, tide_error *err);
