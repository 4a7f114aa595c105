/* fires.c: from matching local times to instants, across a zone's clock changes. */
#include "base/calendar.h"
#include "cron/cron.h"
#include "cron/match.h"

/* Further than any clock is from UTC, or has ever jumped. */
#define MARGIN_SECONDS (3 * DAY_MS / SECOND_MS)
#define YEAR_2200_SECONDS INT64_C(7258118400)

/* The first whole second after `ms`, kept near the years in which anything fires. */
static int64_t second_after(int64_t ms) {
    return MAX(-MARGIN_SECONDS, MIN(floor_div(ms, 1000) + 1, YEAR_2200_SECONDS + MARGIN_SECONDS));
}

int64_t cron_next(const struct cron *cron, const struct zone *zone, int64_t after_ms) {
    int64_t start = second_after(after_ms);
    struct zone_span span = zone_span_at(zone, start);
    int64_t local = start + span.offset_seconds;
    while ((local = match_first(cron, local)) != NO_MATCH) {
        /* Nearly always, no clock change is near enough to matter. */
        if (local - span.offset_seconds < span.end - MARGIN_SECONDS)
            return (local - span.offset_seconds) * 1000;
        struct zone_instants instants = zone_resolve(zone, local);
        if (instants.skipped)
            local = instants.last + zone_offset_seconds(zone, instants.last);
        else if (instants.last >= start)
            return instants.last * 1000;
        else
            local++; /* Only where a clock went back and at once forward again. */
    }
    return NEVER_MS;
}

/* Where fires stop in `span`: what its clock shows after that will be shown again, and fire then.
 */
static int64_t end_of_fires(const struct zone *zone, struct zone_span span) {
    return span.end - MAX(0, span.offset_seconds - zone_offset_seconds(zone, span.end));
}

int64_t cron_count(const struct cron *cron, const struct zone *zone, int64_t after_ms,
                   int64_t until_ms, int64_t *last_ms) {
    /* Only the first fire depends on where the question starts. */
    int64_t first_ms = cron_next(cron, zone, after_ms);
    if (first_ms == NEVER_MS)
        return 0;
    int64_t end = second_after(until_ms);
    int64_t count = 0;
    struct zone_span latest = {0}; /* The last stretch that held a fire, in local time. */
    for (int64_t start = first_ms / 1000; start < end;) {
        struct zone_span span = zone_span_at(zone, start);
        int64_t from = start + span.offset_seconds;
        int64_t to = MIN(end, end_of_fires(zone, span)) + span.offset_seconds;
        int64_t in_span = match_count(cron, from, to);
        if (in_span > 0)
            latest = (struct zone_span){from, to, span.offset_seconds};
        count += in_span;
        start = span.end;
    }
    if (count > 0)
        *last_ms = (match_last(cron, latest.start, latest.end) - latest.offset_seconds) * 1000;
    return count;
}
