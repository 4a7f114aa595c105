/* item.h: the seven fields, and the syntax of one item in a field's list. Pure; private to cron/.
 */
#pragma once

#include <stdbool.h>

enum field { SECOND, MINUTE, HOUR, DAY, MONTH, WEEKDAY, YEAR, FIELD_COUNT };
enum { NAME_LENGTH = 3, LARGEST_FROM_LAST = 30, LARGEST_WEEK = 5 };
/* Quartz's own codes for `*` and `?`, which it also takes from the user. */
enum { QUARTZ_ALL = 99, QUARTZ_UNSET = 98 };

struct field_rule {
    const char *name;
    int min, max;
    int largest_step;
    int unit_seconds;         /* 0 where it varies. */
    const char *cycle;        /* In which the values come round again. */
    const char *values;       /* For messages. */
    const char *const *names; /* Written out, by value; NULL if it has none. */
};
extern const struct field_rule field_rules[FIELD_COUNT];

static inline int field_size(enum field field) {
    return field_rules[field].max - field_rules[field].min + 1;
}

struct value {
    int number;
    int name_length; /* 0 if it was written as a number. */
};

/* What was written, whether or not it makes sense in its field. */
struct item {
    enum field field;
    const char *text; /* Not ended by a NUL, but after `length` bytes. */
    int length;
    int junk_length; /* How many of those bytes, at the end, are not part of any item. */
    enum {
        ITEM_UNKNOWN,
        ITEM_UNSET,     /* `?` */
        ITEM_ALL,       /* `*`, or nothing before a step. `first` and `last` are the limits. */
        ITEM_ONE,       /* `first`, which `last` repeats. */
        ITEM_RANGE,     /* `first-last` */
        ITEM_FROM_LAST, /* `L` or `L-first` */
    } form;
    struct value first, last;
    bool has_step;
    int step;
    char suffix; /* 'W', 'L', '#' or NUL. */
    int week;    /* After '#'. */
};

/* Reads from `text` to the next comma or the end. The item points into `text`. */
struct item item_scan(enum field field, const char *text);
/* The item written out, with short names and no junk. The caller frees it. */
char *item_format(const struct item *item);
