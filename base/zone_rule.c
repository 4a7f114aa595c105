#include "base/zone_rule.h"

#include <ctype.h>

#include "base/calendar.h"
#include "base/scan.h"

enum { HOUR_SECONDS = 3600, MARCH_FIRST_WITHOUT_LEAP = 60 };

static bool read_number(const char **at, int low, int high, int *value) {
    return scan_digits(at, 1, 3, value) && *value >= low && *value <= high;
}

/* `CET` or `<+08>`. */
static bool skip_abbreviation(const char **at) {
    bool quoted = scan_word(at, "<");
    const char *start = *at;
    while (quoted ? **at && **at != '>' : isalpha((unsigned char)**at))
        ++*at;
    return *at > start && (!quoted || scan_word(at, ">"));
}

/* `[+-]h[:m[:s]]` */
static bool read_duration(const char **at, int most_hours, int *seconds) {
    int sign = scan_sign(at) < 0 ? -1 : 1;
    int parts[3] = {0};
    if (!read_number(at, 0, most_hours, &parts[0]))
        return false;
    for (int i = 1; i < 3 && scan_word(at, ":"); i++)
        if (!read_number(at, 0, 59, &parts[i]))
            return false;
    *seconds = sign * (parts[0] * HOUR_SECONDS + parts[1] * 60 + parts[2]);
    return true;
}

static bool read_offset(const char **at, int *east_seconds) {
    int west_seconds = 0;
    if (!read_duration(at, 24, &west_seconds))
        return false;
    *east_seconds = -west_seconds;
    return true;
}

static bool read_day(const char **at, struct zone_date *date) {
    if (scan_word(at, "M")) {
        date->form = ZONE_WEEKDAY_OF_MONTH;
        return read_number(at, 1, 12, &date->month) && scan_word(at, ".") &&
               read_number(at, 1, 5, &date->week) && scan_word(at, ".") &&
               read_number(at, 0, 6, &date->day);
    }
    bool without_leap = scan_word(at, "J");
    date->form = without_leap ? ZONE_DAY_WITHOUT_LEAP : ZONE_DAY_FROM_0;
    return read_number(at, without_leap ? 1 : 0, 365, &date->day);
}

static bool read_date(const char **at, struct zone_date *date) {
    date->seconds = 2 * HOUR_SECONDS;
    return scan_word(at, ",") && read_day(at, date) &&
           (!scan_word(at, "/") || read_duration(at, 7 * 24 - 1, &date->seconds));
}

bool zone_rule_parse(const char *text, struct zone_rule *rule) {
    *rule = (struct zone_rule){0};
    if (!skip_abbreviation(&text) || !read_offset(&text, &rule->standard_seconds))
        return false;
    if (*text == '\0')
        return true;
    rule->has_daylight = true;
    rule->daylight_seconds = rule->standard_seconds + HOUR_SECONDS;
    return skip_abbreviation(&text) &&
           (*text == ',' || read_offset(&text, &rule->daylight_seconds)) &&
           read_date(&text, &rule->daylight_start) && read_date(&text, &rule->daylight_end) &&
           *text == '\0';
}

static int64_t day_number_in(int year, const struct zone_date *date) {
    if (date->form == ZONE_DAY_FROM_0)
        return calendar_day_number(year, 1, 1) + date->day;
    if (date->form == ZONE_DAY_WITHOUT_LEAP)
        return date->day < MARCH_FIRST_WITHOUT_LEAP
                   ? calendar_day_number(year, 1, 1) + date->day - 1
                   : calendar_day_number(year, 3, 1) + date->day - MARCH_FIRST_WITHOUT_LEAP;
    int64_t first = calendar_day_number(year, date->month, 1);
    int days_in = (date->day - calendar_weekday(first) + 7) % 7 + 7 * (date->week - 1);
    return first + (days_in < calendar_days_in_month(year, date->month) ? days_in : days_in - 7);
}

static struct zone_change change_in(int year, const struct zone_date *date, int from_seconds,
                                    int to_seconds) {
    int64_t local_seconds = day_number_in(year, date) * 24 * HOUR_SECONDS + date->seconds;
    return (struct zone_change){local_seconds - from_seconds, to_seconds};
}

void zone_rule_changes(const struct zone_rule *rule, int year, struct zone_change changes[2]) {
    struct zone_change start =
        change_in(year, &rule->daylight_start, rule->standard_seconds, rule->daylight_seconds);
    struct zone_change end =
        change_in(year, &rule->daylight_end, rule->daylight_seconds, rule->standard_seconds);
    bool southern = end.at_seconds < start.at_seconds;
    changes[0] = southern ? end : start;
    changes[1] = southern ? start : end;
}
