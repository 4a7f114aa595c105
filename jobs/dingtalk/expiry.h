/* expiry.h: the retention of old batches. Blocking. */
#pragma once

#include "jobs/dingtalk/lease.h"

/* Removes each batch of the lease's table that was last changed before `before_ms`, with all of its
 * rows, but for the current one. Returns how many, or -1; the next call finishes what this left. */
int64_t expiry_sweep(const struct lease *lease, int64_t before_ms, tide_error *err);
