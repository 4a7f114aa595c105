/* night.h: the demo's second act: orders are lost on purpose, and the night's jobs find them.
 * Main thread only. `day_ms` is the Beijing midnight at which the day began. */
#pragma once

#include "app/demo/stage.h"

/* Deletes some of the day's rows from either table and from both, and gives the sandbox an order
 * that only a Cainiao bill names. */
bool night_lose_orders(const struct stage *stage, int64_t day_ms, tide_error *err);
/* Has the daemon judge the day and repair nothing. Returns the verdict, as `orders check` does. */
json_t *night_find_gap(const struct stage *stage, int64_t day_ms, tide_error *err);
/* Has the daemon run the night's jobs, one after another. Returns the verdict in the same way. */
json_t *night_run_jobs(const struct stage *stage, int64_t day_ms, tide_error *err);
/* Triggers any job, and waits for its run to end, well or not. */
bool night_run_job(const struct stage *stage, const char *job, const char *body, tide_error *err);
