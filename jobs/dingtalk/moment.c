#include "jobs/dingtalk/moment.h"

#include <ctype.h>
#include <string.h>

#include "base/mem.h"
#include "base/scan.h"

struct reader {
    const char *at;
    struct moment moment;
    enum moment_verdict flaw; /* The first. */
};

static void note(struct reader *reader, enum moment_verdict flaw) {
    if (reader->flaw == MOMENT_OK)
        reader->flaw = flaw;
}

/* Which of `words` comes next, counted from 1, or 0. Blanks around it are passed over. */
static int scan_one_of(const char **at, const char *const *words) {
    const char *next = *at + (**at == ' ');
    for (int i = 0; words[i]; i++) {
        if ((*next == *words[i] || !*words[i]) && scan_word(&next, words[i])) {
            *at = next + (*next == ' ');
            return i + 1;
        }
    }
    return 0;
}
#define SCAN_ANY(at, ...) scan_one_of(at, (const char *const[]){__VA_ARGS__, NULL})

/* Dates */

/* One of a date's numbers. */
struct part {
    int value;
    int width; /* In digits; 0 for a month given by name. */
};

/* An English name, whole or cut to three letters or more. Returns its index from 1, or 0. */
static int scan_name(const char **at, const char *const *names) {
    size_t length = 0;
    while (islower((unsigned char)(*at)[length]))
        length++;
    for (int i = 0; length >= 3 && names[i]; i++) {
        if (strncmp(names[i], *at, length) == 0) {
            *at += length;
            return i + 1;
        }
    }
    return 0;
}

static bool scan_part(const char **at, struct part *part) {
    static const char *const months[] = {"january",  "february", "march",  "april",     "may",
                                         "june",     "july",     "august", "september", "october",
                                         "november", "december", NULL};
    const char *start = *at;
    if (!scan_digits(at, 1, 4, &part->value)) {
        *part = (struct part){.value = scan_name(at, months)};
        return part->value > 0;
    }
    part->width = (int)(*at - start);
    return !isdigit((unsigned char)**at) && **at != ':';
}

static void scan_weekday(const char **at) {
    static const char *const days[] = {"monday", "tuesday",  "wednesday", "thursday",
                                       "friday", "saturday", "sunday",    NULL};
    const char *next = *at + (**at == ' ');
    bool bracketed = scan_word(&next, "(");
    bool found = SCAN_ANY(&next, "星期", "周", "礼拜")
                     ? SCAN_ANY(&next, "一", "二", "三", "四", "五", "六", "日", "天")
                     : scan_name(&next, days);
    if (found && (!bracketed || scan_word(&next, ")")))
        *at = next + strspn(next, ", ");
}

static void set_date(struct reader *reader, int year, int month, int day) {
    reader->moment.civil = (struct civil){.year = year, .month = month, .day = day};
    if (year < 1000 || !civil_is_valid(reader->moment.civil))
        note(reader, MOMENT_NO_SUCH_DAY);
}

/* With the year last, the order is known only from a month's name or a day past 12. */
static void order_parts(struct reader *reader, const struct part parts[3]) {
    struct part a = parts[0], b = parts[1];
    if (a.width == 4)
        set_date(reader, a.value, b.value, parts[2].value);
    else if (parts[2].width != 4)
        note(reader, MOMENT_SHORT_YEAR);
    else if (b.width == 0 || a.value > 12)
        set_date(reader, parts[2].value, b.value, a.value);
    else if (a.width == 0 || b.value > 12 || a.value == b.value)
        set_date(reader, parts[2].value, a.value, b.value);
    else
        note(reader, MOMENT_AMBIGUOUS);
}

static bool scan_separated_date(struct reader *reader) {
    struct part parts[3];
    const char *at = reader->at;
    const char *end = at;
    int count = 0;
    bool named = false;
    while (count < 3 && scan_part(&at, &parts[count])) {
        named |= parts[count++].width == 0;
        end = at;
        bool spaced = named || (*at == ' ' && islower((unsigned char)at[1]));
        if (!SCAN_ANY(&at, "-", "/", ".", "年", "月") && !(spaced && SCAN_ANY(&at, ",", "")))
            break;
    }
    if (count < 2)
        return false;
    reader->at = end;
    SCAN_ANY(&reader->at, "日", "号", "月");
    if (count == 3)
        order_parts(reader, parts);
    else
        note(reader, parts[0].width == 4 || parts[1].width == 4 ? MOMENT_NO_DAY : MOMENT_NO_YEAR);
    return true;
}

static bool scan_date(struct reader *reader) {
    size_t digits = strspn(reader->at, "0123456789");
    if (digits != 8 && digits != 12 && digits != 14)
        return scan_separated_date(reader);
    int packed = 0;
    scan_digits(&reader->at, 8, 8, &packed);
    set_date(reader, packed / 10000, packed / 100 % 100, packed % 100);
    return true;
}

/* Times */

/* The hours of the day that each word can mean. "晚上12点" is left out: it may be either day's. */
static const char *const periods[] = {"am",   "pm",   "上午", "下午", "凌晨",
                                      "早上", "中午", "晚上", NULL};
static const struct {
    int first, last;
} period_hours[] = {{0, 11}, {12, 23}, {0, 11}, {12, 23}, {0, 6}, {1, 11}, {11, 14}, {17, 23}};

static void apply_period(struct reader *reader, int period) {
    int *hour = &reader->moment.civil.hour;
    int first = period_hours[period - 1].first;
    int last = period_hours[period - 1].last;
    if (*hour == 12 && first == 0)
        *hour = 0;
    else if (*hour < first)
        *hour += 12;
    if (*hour < first || *hour > last)
        note(reader, MOMENT_NO_SUCH_TIME);
}

/* 0907 or 090700, after a date. */
static bool scan_packed_clock(const char **at, struct moment *moment) {
    size_t digits = strspn(*at, "0123456789");
    if (!moment->has_date || (digits != 4 && digits != 6))
        return false;
    scan_digits(at, 2, 2, &moment->civil.hour);
    scan_digits(at, 2, 2, &moment->civil.minute);
    moment->has_seconds = scan_digits(at, 2, 2, &moment->civil.second);
    return true;
}

static bool scan_clock(const char **at, struct moment *moment) {
    struct civil *civil = &moment->civil;
    if (!scan_digits(at, 1, 3, &civil->hour))
        return false;
    if (SCAN_ANY(at, ":")) {
        if (!scan_digits(at, 2, 2, &civil->minute))
            return false;
        moment->has_seconds = SCAN_ANY(at, ":");
        return !moment->has_seconds || scan_digits(at, 2, 2, &civil->second);
    }
    if (!SCAN_ANY(at, "时", "点", "時", "點")) {
        const char *ahead = *at;
        return SCAN_ANY(&ahead, "am", "pm");
    }
    if (SCAN_ANY(at, "半"))
        civil->minute = 30;
    else if (scan_digits(at, 1, 2, &civil->minute) && SCAN_ANY(at, "分"))
        moment->has_seconds = scan_digits(at, 1, 2, &civil->second);
    SCAN_ANY(at, "秒", "整");
    return true;
}

static void scan_fraction(struct reader *reader) {
    if (!reader->moment.has_seconds || *reader->at != '.')
        return;
    for (reader->at++; isdigit((unsigned char)*reader->at); reader->at++)
        if (*reader->at != '0')
            note(reader, MOMENT_FRACTION);
}

/* Only after a date: 9:00-10:00 is a range. */
static void scan_zone(struct reader *reader) {
    if (!reader->moment.has_date || !SCAN_ANY(&reader->at, "z", "utc", "gmt", "+", "-"))
        return;
    reader->at += strspn(reader->at, "+-0123456789:");
    note(reader, MOMENT_ZONED);
}

static bool scan_time(struct reader *reader) {
    const struct civil *civil = &reader->moment.civil;
    int period = scan_one_of(&reader->at, periods);
    if (!scan_packed_clock(&reader->at, &reader->moment) &&
        !scan_clock(&reader->at, &reader->moment))
        return false;
    scan_fraction(reader);
    period = period ? period : scan_one_of(&reader->at, periods);
    if (period)
        apply_period(reader, period);
    if (civil->hour > 23 || civil->minute > 59 || civil->second > 59)
        note(reader, MOMENT_NO_SUCH_TIME);
    scan_zone(reader);
    return true;
}

enum moment_verdict moment_read(const char *text, struct moment *moment) {
    struct reader reader = {.at = text};
    scan_weekday(&reader.at);
    reader.moment.has_date = scan_date(&reader);
    if (reader.moment.has_date) {
        scan_weekday(&reader.at);
        SCAN_ANY(&reader.at, "t", ",", "");
    }
    reader.moment.has_time = *reader.at || !reader.moment.has_date;
    if (reader.moment.has_time && !scan_time(&reader))
        return MOMENT_UNREADABLE;
    scan_weekday(&reader.at);
    *moment = reader.moment;
    return *reader.at ? MOMENT_UNREADABLE : reader.flaw;
}
