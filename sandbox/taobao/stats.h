/* stats.h: what the gateway's callers have done, for tests of how thrifty and polite they are. */
#pragma once

#include "sandbox/meter.h"
#include "sandbox/taobao/call.h"

struct stats {
    int64_t calls, calls_while_banned;
    int64_t most_calls_per_second, most_in_flight;
    int64_t versions_listed, fullinfo_repeats;
    json_t *by_method, *by_shop, *errors; /* Counts by name. */
    struct meter recent;
};

void stats_reset(struct stats *stats); /* Also starts a zeroed one. */
void stats_drop(struct stats *stats);
/* `fault` names what spoiled a call that was not refused, or is NULL. */
void stats_record(struct stats *stats, const struct call *call, const char *fault,
                  int64_t monotonic_ms);
json_t *stats_to_json(const struct stats *stats);
