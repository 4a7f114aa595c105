#include "cron/rewrite.h"

#include <limits.h>
#include <string.h>

#include "base/buf.h"
#include "base/json.h"
#include "base/text.h"
#include "cron/lenient.h"
#include "cron/reading.h"

/* What the items of one field come to. */
struct list {
    enum field field;
    struct buf text;      /* Those that add a time, written out. */
    struct value lowest;  /* Of all the values that they name. */
    struct item suffixed; /* The last that has a `W`, an `L` or a `#` after it. */
    bool is_unset, has_last;
};

static void list_drop(struct list *list) {
    buf_drop(&list->text);
}

static struct value lowest_of(const struct item *item) {
    int size = field_size(item->field);
    if (item->form != ITEM_RANGE || item->first.number <= item->last.number)
        return item->first;
    int step = item->has_step ? item->step : 1;
    int wrapped = item->first.number + ((size - item->first.number) / step + 1) * step - size;
    return wrapped <= item->last.number ? (struct value){wrapped, 0} : item->first;
}

static void add_item(struct list *list, const struct item *item) {
    list->is_unset |=
        item->form == ITEM_UNSET || (item->suffix == '#' && item->first.number == QUARTZ_UNSET);
    list->has_last |= item->form == ITEM_FROM_LAST;
    if (item->suffix)
        list->suffixed = *item;
    if (lowest_of(item).number < list->lowest.number)
        list->lowest = lowest_of(item);
    if (item->suffix == 'W' && item->form == ITEM_ONE && item->first.number == 0)
        return;
    FREED char *text = item_format(item);
    buf_printf(&list->text, "%s%s", list->text.length ? "," : "", text);
}

/* Java's trim(), which takes every control character for a blank. */
static char *trimmed(char *text) {
    for (size_t end = strlen(text); end > 0 && (unsigned char)text[end - 1] <= ' '; end--)
        text[end - 1] = '\0';
    while (*text && (unsigned char)*text <= ' ')
        text++;
    return text;
}

static bool read_list(struct list *list, char *text) {
    if (list->field == WEEKDAY &&
        ((strpbrk(text, "Ll") && strchr(text, ',')) || strchr(text, '#') != strrchr(text, '#')))
        return false;
    char *rest = NULL;
    for (char *one = strtok_r(text, ",", &rest); one; one = strtok_r(NULL, ",", &rest)) {
        struct item item;
        enum verdict verdict = lenient_scan(list->field, one, &item);
        if (verdict == VERDICT_REFUSED)
            return false;
        if (verdict == VERDICT_KEPT)
            add_item(list, &item);
    }
    return true;
}

/* Quartz remembers that a field had a suffix but not where, and gives it to the lowest value. */
static char *lowest_with_suffix(const struct list *list) {
    struct item item = list->suffixed;
    item.first = list->lowest;
    if (list->field == WEEKDAY && item.first.number == 0)
        item.first.number = field_rules[WEEKDAY].max;
    bool can_fire = item.first.number >= 1 && item.first.number <= field_rules[list->field].max;
    return can_fire ? item_format(&item) : NULL;
}

/* The field as it can be stored, or NULL if nothing fires. */
static char *clean_field(enum field field, char *text, enum quartz quartz) {
    SCOPED(list) list = {.field = field, .lowest.number = INT_MAX};
    if (!read_list(&list, trimmed(text)))
        return NULL;
    if (list.is_unset)
        return mem_strdup("?");
    if (list.suffixed.suffix && (field == WEEKDAY || (quartz == QUARTZ_OLD && !list.has_last)))
        return lowest_with_suffix(&list);
    return list.text.length ? buf_take(&list.text) : NULL;
}

static char *clean(const char *expression, enum quartz quartz) {
    FREED char *copy = mem_strdup(expression);
    SCOPED(buf) out = {0};
    char *rest = NULL;
    char *text = strtok_r(copy, " \t", &rest);
    for (enum field field = SECOND; text && field < FIELD_COUNT; field++) {
        FREED char *cleaned = clean_field(field, text, quartz);
        if (!cleaned)
            return NULL;
        buf_printf(&out, "%s%s", field == SECOND ? "" : " ", cleaned);
        text = strtok_r(NULL, " \t", &rest);
    }
    /* The old parser ignored fields past the seventh, and the others refuse them. */
    return text && quartz >= QUARTZ_MID ? NULL : buf_take(&out);
}

static void note_faults(const struct cron *cron, enum quartz quartz, json_t *notes) {
    bool has_nearest = cron->days_nearest || cron->from_last_nearest;
    const struct {
        enum quartz quartz;
        bool applies;
        const char *note;
    } faults[] = {
        {QUARTZ_OLD, cron->days_nearest & bits_between(29, 31),
         "xxl-job up to 3.0 could fire a `W` day on the last Friday of a month that lacks that "
         "day. Those stray fires stop."},
        {QUARTZ_OLD, cron->from_last_nearest & bits_between(28, 30),
         "xxl-job up to 3.0 could hang on a month too short for this `L-nW`. That month is now "
         "skipped."},
        {QUARTZ_MID, has_nearest || cron->from_last,
         "xxl-job 3.1 to 3.3 missed some months of an `L` or `W` day. Those lost fires return."},
        {QUARTZ_NEW, cron->from_last && cron->days,
         "xxl-job from 3.4 could miss a day in a list that has an `L`. Those lost fires return."},
        {QUARTZ_NEW, has_nearest,
         "xxl-job from 3.4 missed some fires of a `W` day that moves to Monday or has several "
         "times. Those lost fires return."},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        if (faults[i].applies && (quartz == faults[i].quartz || quartz == QUARTZ_UNKNOWN))
            json_push(notes, json_text(faults[i].note));
}

static void note_other_reading(const char *expression, json_t *notes) {
    FREED char *as_old = clean(expression, QUARTZ_OLD);
    FREED char *as_new = clean(expression, QUARTZ_UNKNOWN);
    if (!as_old || text_equal(as_old, as_new))
        return;
    FREED char *note = mem_format("xxl-job up to 3.0 read this as `%s`. It is taken as later ones "
                                  "read it, since the version is not known.",
                                  as_old);
    json_push(notes, json_text(note));
}

/* Whether it is valid, and meant to that parser what it means to us. */
static bool stands(const char *expression, const char *cleaned, tide_error *err) {
    SCOPED(cron) *as_written = cron_parse(expression, err);
    FREED char *as_new = as_written ? clean(expression, QUARTZ_NEW) : NULL;
    return as_new && text_equal(as_new, cleaned);
}

char *cron_rewrite(const char *expression, enum quartz quartz, json_t *notes, tide_error *err) {
    FREED char *cleaned = clean(expression, quartz);
    tide_error ignored; /* What is wrong with the original says more. */
    SCOPED(cron) *cron = cleaned ? cron_parse(cleaned, &ignored) : NULL;
    tide_fail(err, TIDE_INVALID, "Quartz does not take it");
    bool is_unchanged = stands(expression, cleaned, err);
    if (!cron)
        return NULL;
    if (quartz == QUARTZ_UNKNOWN)
        note_other_reading(expression, notes);
    note_faults(cron, quartz, notes);
    return is_unchanged ? text_trimmed(expression) : TAKE(cleaned);
}
