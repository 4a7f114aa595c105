/* upkeep.h: the chores that the journal does between bursts: retention and checkpoints.
 * Journal thread only. */
#pragma once

#include "executor/host.h"

struct upkeep {
    int64_t next_sweep_ms, next_tidy_ms; /* Monotonic. */
};

/* Does at most one short chore. `quiet_ms` is how long it is until the next fire. Returns true if
 * there is more to do at once. */
bool upkeep_do(struct upkeep *upkeep, struct host *host, struct db *db, int64_t quiet_ms);
