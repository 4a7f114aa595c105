/* time_text.h: instants as people type and read them. Pure. */
#pragma once

#include "base/calendar.h"
#include "base/zone.h"

/* Reads `2026-10-18 00:00:00`, `2026/10/18 0:00`, `2026-10-18`, `2026年10月18日` or ISO 8601. A
 * time with no offset is in `zone`. Anything else is TIDE_INVALID.
 *
 * A date alone is that day's first instant, and 24:00 is the next day's. A local time that the zone
 * repeats is its first pass; one that it skips is refused. */
bool time_parse(const char *text, const struct zone *zone, int64_t *ms, tide_error *err);

/* For instants in the years 1 to 9999, which NEVER_MS is not. */
struct time_text time_iso(int64_t ms, const struct zone *zone); /* 2026-10-20T00:30:00+08:00 */
struct time_text time_iso_millis(int64_t ms, const struct zone *zone); /* ...00:30:00.000+08:00 */
struct time_text time_local(int64_t ms, const struct zone *zone);      /* 2026-10-20 00:30:00 */
