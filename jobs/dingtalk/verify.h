/* verify.h: the last stage, which believes only what the database says. See work.h. */
#pragma once

#include "jobs/dingtalk/work.h"

bool verify_batch(struct work *work, tide_error *err);
/* Its first part: every row that was fetched is in the snapshot, and is loaded, bad, a duplicate or
 * filtered. A difference is TIDE_CONFLICT. */
bool verify_counts(const tide_env *env, const struct batch *batch, tide_error *err);
