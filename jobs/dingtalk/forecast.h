/* forecast.h: whether the file's schedules fit into the monthly quota of calls. No I/O. */
#pragma once

#include "jobs/dingtalk/config.h"

/* The fewest calls that a run can make, from its configuration alone. */
int64_t forecast_least_calls(const struct sync *sync);

/* `calls_per_run` has a number for each sync. Returns the calls in the next 31 days, and in
 * `warning`, which the caller frees, a sentence if they are too many, or else NULL. */
int64_t forecast_month(const tide_env *env, const int64_t *calls_per_run, char **warning);

/* The module's `apply`: logs that warning if even the fewest calls are too many. */
bool forecast_apply(const tide_env *env, tide_error *err);
