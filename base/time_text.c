#include "base/time_text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/lookalike.h"
#include "base/mem.h"
#include "base/scan.h"
#include "base/text.h"

#define RIGHT_FORM "write it as 2026-10-18 09:30:00, 2026-10-18 or 2026-10-18T09:30:00+08:00"

enum { TEXT_LIMIT = 64 };

/* What was typed, before it is checked. */
struct typed_time {
    struct civil civil;
    int fraction_ms;
    bool has_time, has_offset;
    int offset_seconds;
};

static const struct {
    const char *after_year, *after_month;
    int fewest_digits;
} date_forms[] = {{"-", "-", 1}, {"/", "/", 1}, {".", ".", 1}, {"年", "月", 1}, {"", "", 2}};

/* The year must come first: 01/02/2026 is January to some and February to others. */
static bool read_date(const char **at, struct civil *civil) {
    for (size_t i = 0; i < COUNT_OF(date_forms); i++) {
        const char *next = *at;
        int fewest = date_forms[i].fewest_digits;
        if (scan_digits(&next, 4, 4, &civil->year) && scan_word(&next, date_forms[i].after_year) &&
            scan_digits(&next, fewest, 2, &civil->month) &&
            scan_word(&next, date_forms[i].after_month) &&
            scan_digits(&next, fewest, 2, &civil->day)) {
            *at = next;
            return scan_word(at, "日") || scan_word(at, "号") || !isdigit((unsigned char)**at);
        }
    }
    return false;
}

static bool read_fraction(const char **at, int *ms) {
    if (!scan_word(at, ".") && !scan_word(at, ","))
        return true;
    const char *start = *at;
    for (int weight = 100, digit = 0; scan_digits(at, 1, 1, &digit); weight /= 10)
        *ms += digit * weight;
    return *at > start;
}

/* What follows the hour in 9点, 9点30, 9时30分 or 9时30分15秒. */
static bool read_chinese_minutes(const char **at, struct civil *civil) {
    if (scan_digits(at, 1, 2, &civil->minute) && scan_word(at, "分") &&
        scan_digits(at, 1, 2, &civil->second))
        return scan_word(at, "秒");
    return true;
}

/* What follows the hour in 9:30, 9:30:15.250 or, where `mark` is empty, 093015. */
static bool read_minutes(const char **at, const char *mark, struct typed_time *typed) {
    int fewest = *mark ? 1 : 2;
    if (!scan_word(at, mark) || !scan_digits(at, fewest, 2, &typed->civil.minute))
        return false;
    const char *next = *at;
    if (!scan_word(&next, mark) || !scan_digits(&next, fewest, 2, &typed->civil.second))
        return true;
    *at = next;
    return read_fraction(at, &typed->fraction_ms);
}

static bool read_time(const char **at, struct typed_time *typed) {
    if (!scan_digits(at, 1, 2, &typed->civil.hour))
        return false;
    if (scan_word(at, "时") || scan_word(at, "点"))
        return read_chinese_minutes(at, &typed->civil);
    return read_minutes(at, **at == ':' ? ":" : "", typed);
}

/* Z, +8, +08, +0800, +08:00, or +08:05:43 as some zones had long ago. */
static bool read_offset(const char **at, int *offset_seconds) {
    if (scan_word(at, "Z"))
        return true;
    int sign = scan_sign(at);
    int parts[3] = {0};
    if (sign == 0 || !scan_digits(at, 1, 2, &parts[0]))
        return false;
    for (size_t i = 1; i < COUNT_OF(parts) && **at; i++) {
        scan_word(at, ":");
        if (!scan_digits(at, 2, 2, &parts[i]) || parts[i] > 59)
            return false;
    }
    *offset_seconds = sign * (parts[0] * 3600 + parts[1] * 60 + parts[2]);
    return parts[0] <= 18;
}

static bool read_typed_time(const char *at, struct typed_time *typed) {
    if (!read_date(&at, &typed->civil))
        return false;
    if (!(typed->has_time = *at != '\0'))
        return true;
    if (!scan_word(&at, "T"))
        scan_blanks(&at);
    if (!read_time(&at, typed))
        return false;
    scan_blanks(&at);
    if (!(typed->has_offset = *at != '\0'))
        return true;
    return read_offset(&at, &typed->offset_seconds) && *at == '\0';
}

static bool is_day_end(const struct typed_time *typed) {
    return typed->civil.hour == 24 && typed->civil.minute == 0 && typed->civil.second == 0 &&
           typed->fraction_ms == 0;
}

static bool check_exists(const struct typed_time *typed, tide_error *err) {
    struct civil date = {.year = typed->civil.year, .month = typed->civil.month, .day = 1};
    if (!civil_is_valid(date))
        return tide_fail(err, TIDE_INVALID, "there is no month %04d-%02d; " RIGHT_FORM, date.year,
                         date.month);
    int day_count = calendar_days_in_month(date.year, date.month);
    if (typed->civil.day < 1 || typed->civil.day > day_count)
        return tide_fail(err, TIDE_INVALID, "%04d-%02d has the days 1 to %d", date.year, date.month,
                         day_count);
    if (!is_day_end(typed) && !civil_is_valid(typed->civil))
        return tide_fail(err, TIDE_INVALID, "a day runs from 00:00:00 to 23:59:59, or to 24:00:00");
    return true;
}

static bool find_instant(const struct typed_time *typed, const struct zone *zone, int64_t *ms,
                         tide_error *err) {
    int64_t local_seconds = civil_to_seconds(typed->civil);
    if (typed->has_offset) {
        *ms = (local_seconds - typed->offset_seconds) * 1000 + typed->fraction_ms;
        return true;
    }
    struct zone_instants instants = zone_resolve(zone, local_seconds);
    /* A day begins and ends even where the clocks skip midnight. */
    if (instants.skipped && typed->has_time && !is_day_end(typed))
        return tide_fail(err, TIDE_INVALID,
                         "the clocks in %s skip it, going on at %s; write that, or add an offset",
                         zone_name(zone), time_local(instants.first * 1000, zone).text);
    *ms = instants.first * 1000 + typed->fraction_ms;
    return true;
}

static bool refuse_form(const char *text, tide_error *err) {
    if (!lookalike_check(text, err))
        return tide_fail(err, TIDE_INVALID, "%s; " RIGHT_FORM, err->text);
    size_t first_digits = strspn(text, "0123456789");
    if (first_digits > 0 && first_digits < 4 && strpbrk(text, "/-."))
        return tide_fail(err, TIDE_INVALID,
                         "a date is ambiguous unless it starts with the full year; " RIGHT_FORM);
    return tide_fail(err, TIDE_INVALID, RIGHT_FORM);
}

static bool check_storable(int64_t ms, tide_error *err) {
    return civil_is_valid(civil_from_seconds(floor_div(ms, 1000))) ||
           tide_fail(err, TIDE_INVALID, "in UTC it is outside the years 1 to 9999");
}

bool time_parse(const char *text, const struct zone *zone, int64_t *ms, tide_error *err) {
    FREED char *trimmed = text_trimmed(text);
    struct typed_time typed = {0};
    if (!read_typed_time(trimmed, &typed))
        refuse_form(trimmed, err);
    else if (check_exists(&typed, err) && find_instant(&typed, zone, ms, err) &&
             check_storable(*ms, err))
        return true;
    char shown[TEXT_LIMIT];
    text_fit(shown, sizeof shown, trimmed);
    return tide_wrap(err, "\"%s\" is not a valid time", shown);
}

static int offset_at_ms(const struct zone *zone, int64_t ms) {
    return zone_offset_seconds(zone, floor_div(ms, 1000));
}

static struct time_text iso_from(struct time_text (*stamp)(int64_t), int64_t ms,
                                 const struct zone *zone) {
    int offset = offset_at_ms(zone, ms);
    struct time_text iso = stamp(ms + offset * INT64_C(1000));
    iso.text[strlen("YYYY-MM-DD")] = 'T';
    size_t used = strlen(iso.text);
    unsigned size = (unsigned)abs(offset);
    snprintf(iso.text + used, sizeof iso.text - used,
             size % 60 ? "%c%02u:%02u:%02u" : "%c%02u:%02u", offset < 0 ? '-' : '+', size / 3600,
             size / 60 % 60, size % 60);
    return iso;
}

struct time_text time_iso(int64_t ms, const struct zone *zone) {
    return iso_from(stamp_seconds, ms, zone);
}

struct time_text time_iso_millis(int64_t ms, const struct zone *zone) {
    return iso_from(stamp_millis, ms, zone);
}

struct time_text time_local(int64_t ms, const struct zone *zone) {
    return stamp_seconds(ms + offset_at_ms(zone, ms) * INT64_C(1000));
}
