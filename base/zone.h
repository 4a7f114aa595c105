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
