/* upkeep.h: the chores that the journal does between bursts: retention and checkpoints.
 * Journal thread only. */
#pragma once

#include "executor/host.h"

struct upkeep {
    int64_t began_ms, next_sweep_ms, next_tidy_ms; /* Monotonic. */
    int64_t last_used_ms; /* When the store was last used before this process, near enough. */
};

/* Before the process's first fire. */
bool upkeep_begin(struct upkeep *upkeep, struct host *host, tide_error *err);

/* Does at most one short chore. `quiet_ms` is how long it is until the next fire. Returns true if
 * there is more to do at once. */
bool upkeep_do(struct upkeep *upkeep, struct host *host, struct db *db, int64_t quiet_ms);
