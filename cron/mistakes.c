/* mistakes.c: what can be wrong with one item, what to say, and what was probably meant.
 *
 * Quartz accepts much of this and then runs at times that nobody asked for. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/buf.h"
#include "base/scan.h"
#include "cron/reading.h"

enum { MONDAY = 2, FRIDAY = 6 };

/* Fails with `format` as the end of a sentence that begins with the item. */
TIDE_PRINTF(3)
static bool refuse(struct reading *reading, const struct item *item, const char *format, ...) {
    SCOPED(buf) cause = {0};
    va_list args;
    va_start(args, format);
    buf_vprintf(&cause, format, args);
    va_end(args);
    return tide_fail(reading->err, TIDE_INVALID, "%s field, character %d: `%.*s` %s",
                     field_rules[item->field].name, reading_position(reading, item->text),
                     item->length, item->text, buf_text(&cause));
}

static bool is_alone(const struct reading *reading, const struct item *item) {
    return !strchr(reading->fields[item->field], ',');
}

static bool is_day_field(enum field field) {
    return field == DAY || field == WEEKDAY;
}

static void guess_fields(struct reading *reading, const char *const changes[FIELD_COUNT]) {
    reading->guess = reading_with(reading, changes);
}

static void guess_field(struct reading *reading, enum field field, const char *text) {
    const char *changes[FIELD_COUNT] = {0};
    changes[field] = text;
    guess_fields(reading, changes);
}

/* Puts `text` in the item's place. Empty items are left out, so "" removes it. */
static void guess_text(struct reading *reading, const struct item *item, const char *text) {
    const char *field = reading->fields[item->field];
    FREED char *list =
        mem_format("%.*s%s%s", (int)(item->text - field), field, text, item->text + item->length);
    SCOPED(buf) kept = {0};
    char *rest = NULL;
    for (char *one = strtok_r(list, ",", &rest); one; one = strtok_r(NULL, ",", &rest))
        buf_printf(&kept, "%s%s", kept.length ? "," : "", one);
    if (kept.length)
        guess_field(reading, item->field, kept.data);
}

/* `mended` is a changed copy of the item. */
static void guess_item(struct reading *reading, const struct item *mended) {
    FREED char *text = item_format(mended);
    guess_text(reading, mended, text);
}

static bool check_form(struct reading *reading, const struct item *item) {
    if (item->length == 0) {
        guess_text(reading, item, "");
        return tide_fail(reading->err, TIDE_INVALID,
                         "%s field, character %d: the list has an empty item",
                         field_rules[item->field].name, reading_position(reading, item->text));
    }
    return item->form != ITEM_UNKNOWN ||
           refuse(reading, item, "is not understood; the values are %s",
                  field_rules[item->field].values);
}

/* 9:30, in the hour field or the minute field. */
static bool guess_clock_time(struct reading *reading, const struct item *item) {
    const char *at = reading->fields[item->field];
    int hour = 0;
    int minute = 0;
    if ((item->field != HOUR && item->field != MINUTE) || !scan_digits(&at, 1, 2, &hour) ||
        !scan_word(&at, ":") || !scan_digits(&at, 2, 2, &minute) || *at != '\0')
        return false;
    FREED char *hours = mem_format("%d", hour);
    FREED char *minutes = mem_format("%d", minute);
    guess_fields(reading, CHANGES([MINUTE] = minutes, [HOUR] = hours));
    return true;
}

/* What the junk was meant to be, which the caller frees, or NULL if there is no telling. */
static char *junk_meaning(const struct item *item, const char *junk) {
    static const char wrong_marks[] = ";.&|~_\\";
    static const char right_marks[] = ",,,,--/";
    const char *mark = strchr(wrong_marks, *junk);
    if (mark && junk[1])
        return mem_format("%c%s", right_marks[mark - wrong_marks], junk + 1);
    if (item->form == ITEM_ALL && !item->has_step && isdigit((unsigned char)*junk))
        return mem_format("/%s", junk);
    if (item->form == ITEM_FROM_LAST && strcasecmp(junk, "-W") == 0)
        return mem_strdup("W");
    /* A stray word or mark can go. Anything richer was trying to say something. */
    bool is_word = true;
    bool is_marks = true;
    for (; *junk; junk++) {
        is_word = is_word && isalpha((unsigned char)*junk);
        is_marks = is_marks && ispunct((unsigned char)*junk);
    }
    return is_word || is_marks ? mem_strdup("") : NULL;
}

static bool check_junk(struct reading *reading, const struct item *item) {
    if (item->junk_length == 0)
        return true;
    int sound_length = item->length - item->junk_length;
    FREED char *junk = mem_strndup(item->text + sound_length, (size_t)item->junk_length);
    FREED char *meaning = junk_meaning(item, junk);
    if (!guess_clock_time(reading, item) && meaning) {
        FREED char *text = mem_format("%.*s%s", sound_length, item->text, meaning);
        guess_text(reading, item, text);
    }
    return refuse(reading, item, "has a stray `%s` after `%.*s`", junk, sound_length, item->text);
}

static bool check_unset(struct reading *reading, const struct item *item) {
    if (item->form != ITEM_UNSET)
        return true;
    if (!is_alone(reading, item)) {
        guess_text(reading, item, "");
        return refuse(reading, item, "cannot be in a list");
    }
    if (is_day_field(item->field))
        return true;
    guess_text(reading, item, item->field == SECOND ? "0" : "*");
    return refuse(reading, item, "is only for the day of month or the day of week");
}

/* `L-2`, `LW` or `15W` in the day of week field. */
static bool check_misplaced_date(struct reading *reading, const struct item *item) {
    bool is_date = item->suffix == 'W' || (item->form == ITEM_FROM_LAST && item->length > 1);
    if (item->field != WEEKDAY || !is_date)
        return true;
    if (strpbrk(reading->fields[DAY], "?*") && item->first.name_length == 0)
        guess_fields(reading, CHANGES([DAY] = reading->fields[WEEKDAY], [WEEKDAY] = "?"));
    return refuse(reading, item, "belongs in the day of month field");
}

static bool check_from_last(struct reading *reading, const struct item *item) {
    if (item->form != ITEM_FROM_LAST)
        return true;
    if (item->field == DAY)
        return item->first.number <= LARGEST_FROM_LAST ||
               refuse(reading, item, "goes back more than %d days", LARGEST_FROM_LAST);
    if (item->field == WEEKDAY && is_alone(reading, item))
        return true;
    if (item->field != YEAR && item->length == 1) {
        FREED char *last = mem_format("%d", field_rules[item->field].max);
        guess_text(reading, item, last);
    }
    if (item->field == WEEKDAY)
        return refuse(reading, item, "means Saturday here, and cannot be in a list");
    return refuse(reading, item, "is only for the day of month or the day of week");
}

static bool is_within(enum field field, int number) {
    return number >= field_rules[field].min && number <= field_rules[field].max;
}

/* What a number outside the field was meant to be, or the same number if there is no telling. */
static int number_meaning(const struct item *item, int number, bool ends_range) {
    const struct field_rule *rule = &field_rules[item->field];
    if (is_within(item->field, number))
        return number;
    if (item->field == YEAR && number > 0 && number < 100)
        return 2000 + number;
    if (item->field == YEAR && number < rule->min && item->step > 0)
        return number + (rule->min - number + item->step - 1) / item->step * item->step;
    if (item->field <= HOUR && number == rule->max + 1)
        return ends_range ? rule->max : 0;
    if (item->field != YEAR && number == 0 && item->length > 1)
        return ends_range ? rule->max : rule->min;
    return number;
}

static void guess_numbers(struct reading *reading, const struct item *item) {
    struct item mended = *item;
    mended.first.number = number_meaning(item, item->first.number, false);
    mended.last.number = number_meaning(item, item->last.number, item->form == ITEM_RANGE);
    if (item->field == WEEKDAY && (item->first.number == 0 || item->last.number == 0)) {
        /* Whoever writes 0 for Sunday counts the other days that way too. */
        FREED char *named = weekdays_from_unix(reading->fields[WEEKDAY]);
        guess_field(reading, WEEKDAY, named);
    } else if (is_within(item->field, mended.first.number) &&
               is_within(item->field, mended.last.number)) {
        guess_item(reading, &mended);
    } else if (item->length == 2 && item->first.number == QUARTZ_ALL) {
        guess_text(reading, item, "*");
    } else if (item->length == 2 && item->first.number == QUARTZ_UNSET &&
               is_day_field(item->field)) {
        guess_text(reading, item, "?");
    }
}

static bool check_numbers(struct reading *reading, const struct item *item) {
    if (item->form != ITEM_ONE && item->form != ITEM_RANGE)
        return true;
    if (!is_within(item->field, item->first.number) || !is_within(item->field, item->last.number)) {
        guess_numbers(reading, item);
        return refuse(reading, item, "is outside %s", field_rules[item->field].values);
    }
    if (item->field != YEAR || item->first.number <= item->last.number)
        return true;
    struct item mended = *item;
    mended.first = item->last;
    mended.last = item->first;
    guess_item(reading, &mended);
    return refuse(reading, item, "runs backwards");
}

static bool check_names(struct reading *reading, const struct item *item) {
    int first_length = item->first.name_length;
    int last_length = item->last.name_length;
    struct item mended = *item;
    const char *cause = NULL;
    if (item->has_step && (first_length || last_length)) {
        mended.first.name_length = mended.last.name_length = 0;
        cause = "has a step after a name, and steps work only with numbers";
    } else if (!first_length != !last_length) {
        mended.first.name_length = mended.last.name_length = NAME_LENGTH;
        cause = "mixes a name and a number";
    } else if (first_length > NAME_LENGTH && first_length < item->length) {
        cause = "needs three-letter names";
    } else {
        return true;
    }
    guess_item(reading, &mended);
    return refuse(reading, item, "%s", cause);
}

/* Keeps the first value, and hands a step of whole minutes or hours on to that field. */
static void guess_coarser_step(struct reading *reading, const struct item *item) {
    int cycles = item->step / field_size(item->field);
    bool is_whole = item->step % field_size(item->field) == 0;
    bool hands_on = is_whole && cycles > 1 && item->field < HOUR &&
                    strcmp(reading->fields[item->field + 1], "*") == 0;
    FREED char *first = mem_format("%d", item->first.number);
    FREED char *coarser = mem_format("0/%d", cycles);
    const char *changes[FIELD_COUNT] = {0};
    changes[item->field] = first;
    changes[item->field + 1] = hands_on ? coarser : NULL;
    guess_fields(reading, changes);
    reading->guess_is_second_best = !hands_on && item->step != field_size(item->field);
}

static bool check_step(struct reading *reading, const struct item *item) {
    const struct field_rule *rule = &field_rules[item->field];
    if (item->has_step && item->step < 1) {
        struct item mended = *item;
        mended.has_step = item->step != 0;
        mended.step = -item->step;
        guess_item(reading, &mended);
        return refuse(reading, item, "needs a step of 1 or more");
    }
    if (item->step <= rule->largest_step)
        return true;
    if (item->field <= HOUR && is_alone(reading, item))
        guess_coarser_step(reading, item);
    refuse(reading, item, "has too large a step: it is at most %d, and restarts every %s",
           rule->largest_step, rule->cycle);
    if (rule->unit_seconds && item->step < SCAN_NUMBER_LIMIT)
        tide_fail(reading->err, TIDE_INVALID,
                  "%s. For an interval, use a fixed rate of %lld seconds", reading->err->text,
                  (long long)item->step * rule->unit_seconds);
    return false;
}

static void guess_range_with_suffix(struct reading *reading, const struct item *item) {
    bool working_days = item->first.number == MONDAY && item->last.number == FRIDAY;
    if (item->field == WEEKDAY && working_days && (item->suffix == 'L' || item->week == 1)) {
        guess_fields(reading, CHANGES([DAY] = item->suffix == 'L' ? "LW" : "1W", [WEEKDAY] = "?"));
    } else if (item->field == DAY) {
        SCOPED(buf) list = {0};
        for (int day = item->first.number; day != item->last.number; day = day % 31 + 1)
            buf_printf(&list, "%dW,", day);
        buf_printf(&list, "%dW", item->last.number);
        guess_text(reading, item, list.data);
    } else {
        struct item mended = *item;
        mended.form = ITEM_ONE;
        guess_item(reading, &mended);
        reading->guess_is_second_best = true;
    }
}

static bool check_suffix(struct reading *reading, const struct item *item) {
    if (!item->suffix)
        return true;
    enum field home = item->suffix == 'W' ? DAY : WEEKDAY;
    if (item->field != home)
        return refuse(reading, item, "has a `%c` after a value, which only the %s field allows",
                      item->suffix, field_rules[home].name);
    if (item->form == ITEM_RANGE) {
        guess_range_with_suffix(reading, item);
        return refuse(reading, item, "has a `%c` after a range, but it goes with one day",
                      item->suffix);
    }
    if (item->suffix == '#' && (item->week < 1 || item->week > LARGEST_WEEK))
        return refuse(reading, item, "needs 1 to %d after the `#`", LARGEST_WEEK);
    if (item->field == DAY || is_alone(reading, item))
        return true;
    FREED char *alone = item_format(item);
    guess_field(reading, WEEKDAY, alone);
    reading->guess_is_second_best = true;
    return refuse(reading, item, "cannot be in a list; use a job for each day");
}

bool reading_check_item(struct reading *reading, const struct item *item) {
    /* Each may rely on those before it. */
    static bool (*const checks[])(struct reading *, const struct item *) = {
        check_form,    check_junk,  check_unset, check_misplaced_date, check_from_last,
        check_numbers, check_names, check_step,  check_suffix,
    };
    for (size_t i = 0; i < COUNT_OF(checks); i++)
        if (!checks[i](reading, item))
            return false;
    return true;
}
