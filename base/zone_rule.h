/* zone_rule.h: the POSIX rule, such as `CET-1CEST,M3.5.0,M10.5.0/3`, with which a zone file covers
 * the years after its last listed change. Pure. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* No offset is this far from UTC. */
enum { ZONE_OFFSET_LIMIT_SECONDS = 26 * 3600 };

struct zone_change {
    int64_t at_seconds; /* UTC */
    int offset_seconds; /* From then on. */
};

/* When in each year the clocks change. */
struct zone_date {
    enum { ZONE_DAY_FROM_0, ZONE_DAY_WITHOUT_LEAP, ZONE_WEEKDAY_OF_MONTH } form;
    int month, week; /* Week 5 is the last. */
    int day;         /* Of the year, or of the week. */
    int seconds;     /* Since that day's midnight, on the old clock. May be days off either way. */
};

struct zone_rule {
    bool has_daylight;
    int standard_seconds, daylight_seconds; /* East of UTC. Either may be the greater. */
    struct zone_date daylight_start, daylight_end;
};

bool zone_rule_parse(const char *text, struct zone_rule *rule);
/* The two changes of `year`, the earlier first. Only for a rule that has daylight time. */
void zone_rule_changes(const struct zone_rule *rule, int year, struct zone_change changes[2]);
