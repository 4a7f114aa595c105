/* routing.h: which of a group's executors takes a run, by the strategies that ask none of them.
 * No I/O; one thread at a time. */
#pragma once

#include "scheduler/remote/target.h"

/* What this process has chosen before. Start with `{0}`, and seed `random`. */
struct routing {
    struct random random;
    json_t *by_job;
    int64_t choices;
};

void routing_drop(struct routing *routing);

/* Sets `index` into `addresses`, an array that is not empty. FAILOVER and BUSYOVER get the first.
 */
bool routing_choose(struct routing *routing, const struct target *target, int64_t shard,
                    const json_t *addresses, size_t *index, tide_error *err);
