/* zone_table.h: a zone's clock changes, read from the bytes of a TZif file (RFC 9636). Pure. */
#pragma once

#include "base/mem.h"
#include "base/zone.h"
#include "base/zone_rule.h"

/* All zero is UTC. */
struct zone_table {
    int first_offset_seconds;
    struct zone_change *changes; /* In order; each one alters the offset. */
    size_t count;
    /* The calendar repeats every 400 years, so a yearly rule is written out for that long and later
     * times are folded back. A look-up is then a binary search and nothing else. */
    bool repeats;
    int64_t cycle_start_seconds;
};

/* Any bytes will do; what is not a whole zone file is TIDE_INVALID. `table` starts as zero, and is
 * dropped by the caller on failure too. */
bool zone_table_parse(const void *bytes, size_t length, struct zone_table *table, tide_error *err);
void zone_table_drop(struct zone_table *table);

struct zone_span zone_table_span_at(const struct zone_table *table, int64_t utc_seconds);
