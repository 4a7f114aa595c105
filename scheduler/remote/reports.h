/* reports.h: puts the results that executors send on their runs, for each run's watcher to act on.
 * Blocking; any thread but the loop's. */
#pragma once

#include "executor/tidemark.h"

/* Returns once they are durable. The first for a run stands. One for an unknown run, or for a group
 * whose token is not `token`, is passed over: refusing it would only have it sent for ever. */
bool reports_take(const tide_env *env, const json_t *items, const char *token, tide_error *err);
