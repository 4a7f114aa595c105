/* zone.h: IANA time zones, read from the system's zone files. Any thread; `TZ` is never used. */
#pragma once

#include <stdint.h>

#include "base/error.h"

struct zone;

/* Finds a zone by name, such as "Asia/Shanghai". It is read once and lives as long as the process.
 * An unknown name is TIDE_INVALID. */
const struct zone *zone_get(const char *name, tide_error *err);
const struct zone *zone_utc(void);
const char *zone_name(const struct zone *zone);

/* Seconds east of UTC at an instant. */
int zone_offset_seconds(const struct zone *zone, int64_t utc_seconds);

/* A stretch of time in which the offset does not change, in UTC seconds. */
struct zone_span {
    int64_t start; /* The clock change that began it, or INT64_MIN. */
    int64_t end;   /* The next clock change, or INT64_MAX. Not included. */
    int offset_seconds;
};
struct zone_span zone_span_at(const struct zone *zone, int64_t utc_seconds);

/* When the zone's clocks show a local time, in UTC seconds. The two differ if it is repeated. If it
 * is skipped, both are the instant at which the clocks jump over it. */
struct zone_instants {
    int64_t first, last;
    bool skipped;
};
/* `local_seconds` is as from civil_to_seconds. */
struct zone_instants zone_resolve(const struct zone *zone, int64_t local_seconds);
