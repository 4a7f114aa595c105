#include "cron/lenient.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>
#include <strings.h>

#include "base/scan.h"
#include "base/text.h"

enum { FULL_WIDTH_ZERO = 0xFF10 };

/* Where Quartz leaves a digit to Java, a full-width one counts. */
static bool scan_any_digit(const char **at, int *number) {
    int32_t code = 0;
    size_t length = text_decode(*at, strlen(*at), &code);
    int digit = code - (code >= FULL_WIDTH_ZERO ? FULL_WIDTH_ZERO : '0');
    if (length == 0 || digit < 0 || digit > 9)
        return false;
    *number = *number < SCAN_NUMBER_LIMIT / 10 ? *number * 10 + digit : SCAN_NUMBER_LIMIT;
    *at += length;
    return true;
}

/* The end of a range, or the step after a number: only its first digit may be full-width. */
static bool scan_operand(const char **at, int *number) {
    *number = 0;
    if (!scan_any_digit(at, number))
        return false;
    while (isdigit((unsigned char)**at) && scan_any_digit(at, number))
        continue;
    return true;
}

/* The number after a `#`, or the step after a `*`: nothing may follow it. */
static bool read_rest(const char *at, int *number) {
    int sign = scan_sign(&at) < 0 ? -1 : 1;
    *number = 0;
    do {
        if (!scan_any_digit(&at, number))
            return false;
    } while (*at);
    *number *= sign;
    return true;
}

static enum verdict kept_if(bool is_accepted) {
    return is_accepted ? VERDICT_KEPT : VERDICT_REFUSED;
}

static bool read_week(const char *at, struct item *item) {
    item->suffix = '#';
    return item->field == WEEKDAY && read_rest(at, &item->week) && item->week >= 1 &&
           item->week <= LARGEST_WEEK;
}

static bool scan_name(const char **at, enum field field, struct value *value) {
    const struct field_rule *rule = &field_rules[field];
    for (int number = rule->min; rule->names && number <= rule->max; number++)
        if (strncasecmp(*at, rule->names[number], NAME_LENGTH) == 0) {
            *value = (struct value){number, NAME_LENGTH};
            *at += NAME_LENGTH;
            return true;
        }
    return false;
}

static enum verdict read_named(const char *at, struct item *item) {
    item->form = ITEM_ONE;
    if (!scan_name(&at, item->field, &item->first))
        return VERDICT_REFUSED;
    if (scan_word(&at, "-")) {
        item->form = ITEM_RANGE;
        return kept_if(scan_name(&at, item->field, &item->last));
    }
    if (item->field == WEEKDAY && scan_word(&at, "L"))
        item->suffix = 'L';
    else if (item->field == WEEKDAY && scan_word(&at, "#"))
        return kept_if(read_week(at, item));
    return VERDICT_KEPT;
}

/* `at` is past the `L`. */
static enum verdict read_from_last(const char *at, struct item *item) {
    bool lacks_offset = text_equal(at, "-");
    if (scan_word(&at, "-"))
        scan_digits(&at, 1, INT_MAX, &item->first.number);
    if (scan_word(&at, "W"))
        item->suffix = 'W';
    if (*at)
        return VERDICT_REFUSED;
    if (item->field == WEEKDAY) {
        *item = (struct item){.field = WEEKDAY, .form = ITEM_ONE};
        item->first = (struct value){field_rules[WEEKDAY].max, NAME_LENGTH};
        return VERDICT_KEPT;
    }
    item->form = ITEM_FROM_LAST;
    if (item->field != DAY)
        return VERDICT_IDLE;
    return kept_if(!lacks_offset && item->first.number <= LARGEST_FROM_LAST);
}

static enum verdict read_all(const char *at, struct item *item) {
    item->form = ITEM_ALL;
    item->first.number = field_rules[item->field].min;
    scan_word(&at, "*");
    if (scan_word(&at, "/") && !read_rest(at, &item->step))
        return VERDICT_REFUSED;
    item->has_step = item->step > 0;
    return kept_if(item->step <= field_rules[item->field].largest_step);
}

/* Quartz checks no year, so a range or a step may begin or end outside those that can fire. */
static enum verdict settle_years(struct item *item) {
    const struct field_rule *rule = &field_rules[YEAR];
    int *first = &item->first.number;
    int step = item->has_step ? item->step : 1;
    if (item->form == ITEM_RANGE && item->last.number < *first)
        return VERDICT_REFUSED;
    if (*first < rule->min && (item->form == ITEM_RANGE || item->has_step))
        *first += (rule->min - *first + step - 1) / step * step;
    if (item->form != ITEM_RANGE || item->last.number > rule->max)
        item->last.number = rule->max;
    return *first >= rule->min && *first <= item->last.number ? VERDICT_KEPT : VERDICT_IDLE;
}

static enum verdict settle_numbers(struct item *item) {
    const struct field_rule *rule = &field_rules[item->field];
    bool is_range = item->form == ITEM_RANGE;
    if (item->field != YEAR && item->last.number > rule->max)
        return VERDICT_REFUSED;
    if (item->first.number == QUARTZ_ALL) {
        item->first.number = rule->min;
        item->form = is_range ? ITEM_RANGE : ITEM_ALL;
    } else if (item->has_step && item->step == 0) {
        item->form = ITEM_ONE;
    }
    if (item->step > rule->largest_step)
        item->form = ITEM_ONE;
    item->has_step = item->step > 0 && item->step <= rule->largest_step;
    if (item->field == YEAR)
        return settle_years(item);
    if (item->first.number == QUARTZ_UNSET && (item->field == DAY || item->field == WEEKDAY)) {
        bool is_alone = item->form == ITEM_ONE && !item->has_step;
        item->form = ITEM_UNSET;
        return is_alone ? VERDICT_KEPT : VERDICT_IDLE;
    }
    if (item->last.number < rule->min)
        item->last.number = rule->max;
    return kept_if(item->first.number >= rule->min && item->first.number <= rule->max);
}

/* `at` is past the first number. */
static enum verdict read_numbered(const char *at, struct item *item) {
    int first = item->first.number;
    item->form = ITEM_ONE;
    if (scan_word(&at, "L")) {
        item->suffix = 'L';
        return kept_if(item->field == WEEKDAY && first >= 1 && first <= field_rules[WEEKDAY].max);
    }
    if (scan_word(&at, "W")) {
        item->suffix = 'W';
        return kept_if(item->field == DAY && first <= field_rules[DAY].max);
    }
    if (scan_word(&at, "#"))
        return kept_if(read_week(at, item));
    if (scan_word(&at, "-")) {
        item->form = ITEM_RANGE;
        if (!scan_operand(&at, &item->last.number))
            return VERDICT_REFUSED;
    }
    item->has_step = scan_word(&at, "/");
    const char *second_digit = item->has_step ? at + text_decode(at, strlen(at), NULL) : at;
    if (item->has_step && !scan_operand(&at, &item->step))
        return VERDICT_REFUSED;
    /* Only after a lone number is a step checked: `0/90`, and `0/5x` though not `0/15x`. */
    if (item->has_step && item->form == ITEM_ONE &&
        (item->step > field_rules[item->field].largest_step || (*at && at == second_digit)))
        return VERDICT_REFUSED;
    return settle_numbers(item);
}

enum verdict lenient_scan(enum field field, const char *text, struct item *item) {
    *item = (struct item){.field = field};
    if (scan_word(&text, "?")) {
        item->form = ITEM_UNSET;
        size_t left = strlen(text); /* One stray character goes unnoticed. */
        return kept_if((field == DAY || field == WEEKDAY) &&
                       (left == 0 || text_decode(text, left, NULL) == left));
    }
    if (*text == '*' || *text == '/')
        return read_all(text, item);
    if (scan_word(&text, "L"))
        return read_from_last(text, item);
    if (scan_digits(&text, 1, INT_MAX, &item->first.number))
        return read_numbered(text, item);
    return read_named(text, item);
}
