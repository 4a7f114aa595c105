#include "cron/item.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

#include "base/buf.h"
#include "base/scan.h"
#include "cron/match.h"

static const char *const month_names[] = {
    [1] = "January", "February", "March",     "April",   "May",      "June",
    "July",          "August",   "September", "October", "November", "December",
};
static const char *const weekday_names[] = {
    [1] = "Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday",
};

const struct field_rule field_rules[FIELD_COUNT] = {
    [SECOND] = {"second", 0, 59, 59, 1, "minute", "0-59", NULL},
    [MINUTE] = {"minute", 0, 59, 59, 60, "hour", "0-59", NULL},
    [HOUR] = {"hour", 0, 23, 23, 3600, "day", "0-23", NULL},
    [DAY] = {"day of month", 1, 31, 31, 86400, "month", "1-31", NULL},
    [MONTH] = {"month", 1, 12, 12, 0, "year", "1-12 or JAN-DEC", month_names},
    [WEEKDAY] = {"day of week", 1, 7, 7, 86400, "week", "1 (Sunday) to 7 (Saturday), or SUN-SAT",
                 weekday_names},
    [YEAR] = {"year", FIRST_YEAR, LAST_YEAR, INT_MAX, 0, NULL, "1970-2199", NULL},
};

static int shared_length(const char *text, const char *name) {
    int length = 0;
    while (name[length] &&
           toupper((unsigned char)text[length]) == toupper((unsigned char)name[length]))
        length++;
    return length;
}

static bool scan_value(const char **at, const struct field_rule *rule, struct value *value) {
    if (scan_digits(at, 1, INT_MAX, &value->number))
        return true;
    for (int number = rule->min; rule->names && number <= rule->max; number++) {
        int length = shared_length(*at, rule->names[number]);
        if (length >= NAME_LENGTH) {
            *value = (struct value){number, length};
            *at += length;
            return true;
        }
    }
    return false;
}

/* Reads `mark` and a number, or neither. */
static bool scan_marked(const char **at, const char *mark, int *number) {
    const char *next = *at;
    if (!scan_word(&next, mark) || !scan_digits(&next, 1, INT_MAX, number))
        return false;
    *at = next;
    return true;
}

static void scan_form(const char **at, struct item *item) {
    const struct field_rule *rule = &field_rules[item->field];
    if (scan_word(at, "?")) {
        item->form = ITEM_UNSET;
    } else if (scan_word(at, "*") || (**at == '/' && isdigit((unsigned char)(*at)[1]))) {
        item->form = ITEM_ALL;
        item->first.number = rule->min;
        item->last.number = rule->max;
    } else if (scan_word(at, "L")) {
        item->form = ITEM_FROM_LAST;
        scan_marked(at, "-", &item->first.number);
    } else if (scan_value(at, rule, &item->first)) {
        const char *next = *at;
        bool is_range = scan_word(&next, "-") && scan_value(&next, rule, &item->last);
        item->form = is_range ? ITEM_RANGE : ITEM_ONE;
        item->last = is_range ? item->last : item->first;
        *at = is_range ? next : *at;
    }
}

static bool scan_step(const char **at, struct item *item) {
    bool negative = scan_marked(at, "/-", &item->step);
    if (negative)
        item->step = -item->step;
    return item->has_step = negative || scan_marked(at, "/", &item->step);
}

static void scan_suffix(const char **at, struct item *item) {
    if (scan_word(at, "W"))
        item->suffix = 'W';
    else if (scan_word(at, "L"))
        item->suffix = 'L';
    else if (scan_marked(at, "#", &item->week))
        item->suffix = '#';
}

struct item item_scan(enum field field, const char *text) {
    struct item item = {.field = field, .text = text, .length = (int)strcspn(text, ",")};
    const char *at = text;
    scan_form(&at, &item);
    bool has_values = item.form == ITEM_ONE || item.form == ITEM_RANGE;
    if (has_values || item.form == ITEM_ALL)
        scan_step(&at, &item);
    if ((has_values && !item.has_step) || item.form == ITEM_FROM_LAST)
        scan_suffix(&at, &item);
    item.junk_length = item.length - (int)(at - text);
    return item;
}

static void format_value(struct buf *out, enum field field, struct value value) {
    if (value.name_length == 0)
        buf_printf(out, "%d", value.number);
    for (int i = 0; value.name_length > 0 && i < NAME_LENGTH; i++)
        buf_add_char(out, (char)toupper((unsigned char)field_rules[field].names[value.number][i]));
}

char *item_format(const struct item *item) {
    static const char *const marks[] = {
        [ITEM_UNKNOWN] = "", [ITEM_UNSET] = "?", [ITEM_ALL] = "*", [ITEM_FROM_LAST] = "L"};
    SCOPED(buf) out = {0};
    if (marks[item->form])
        buf_add_text(&out, marks[item->form]);
    else
        format_value(&out, item->field, item->first);
    if (item->form == ITEM_FROM_LAST && item->first.number > 0)
        buf_printf(&out, "-%d", item->first.number);
    if (item->form == ITEM_RANGE) {
        buf_add_char(&out, '-');
        format_value(&out, item->field, item->last);
    }
    if (item->has_step)
        buf_printf(&out, "/%d", item->step);
    if (item->suffix)
        buf_add_char(&out, item->suffix);
    if (item->suffix == '#')
        buf_printf(&out, "%d", item->week);
    return buf_take(&out);
}
