/* diff.h: `sync diff`: how the loaded rows of two batches differ. Blocking. */
#pragma once

#include "executor/tidemark.h"

struct diff_input {
    int64_t from, to;
    int64_t limit;
};
extern const tide_field diff_fields[];

json_t *diff_batches(const tide_env *env, const void *input, tide_error *err);
