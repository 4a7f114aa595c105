#include "jobs/dingtalk/cell.h"

#include <inttypes.h>
#include <string.h>

#include "base/json.h"
#include "base/text.h"
#include "base/time_text.h"
#include "jobs/dingtalk/fold.h"
#include "jobs/dingtalk/number.h"

static const char *const formula_errors[] = {"#REF!",   "#DIV/0!", "#VALUE!", "#NAME?",
                                             "#NULL!",  "#NUM!",   "#N/A",    "#ERROR!",
                                             "#SPILL!", "#CALC!",  NULL};
static const char *const number_fields[] = {"number", "currency", "progress", "rating", NULL};
static const char *const date_fields[] = {"date", "createdTime", "lastModifiedTime", NULL};
/* The member that stands for an AI table's object: the first of these that it has. */
static const char *const telling_members[] = {
    "unionId", "deptId", "linkedRecordIds", "filename", "link", "markdown",
    "name",    "text",   "value",           NULL};

void cell_drop(struct cell *cell) {
    buf_drop(&cell->text);
}

struct raw_cell raw_cell_at(const json_t *raw, size_t position) {
    return (struct raw_cell){.value = json_array_get(json_object_get(raw, "values"), position),
                             .display = json_array_get(json_object_get(raw, "display"), position)};
}

size_t raw_width(const json_t *raw) {
    return json_array_size(json_object_get(raw, "values"));
}

static bool is_empty(const json_t *value) {
    if (json_is_string(value))
        return fold_is_blank(json_string_value(value));
    return !json_is_number(value) && !json_is_boolean(value) && json_object_size(value) == 0 &&
           json_array_size(value) == 0;
}

bool raw_cell_is_blank(struct raw_cell raw) {
    return is_empty(raw.value) && is_empty(raw.display);
}

bool raw_row_is_blank(const json_t *raw) {
    for (size_t i = 0; i < raw_width(raw); i++)
        if (!raw_cell_is_blank(raw_cell_at(raw, i)))
            return false;
    return !json_object_get(raw, "types") && !json_object_get(raw, "unlisted");
}

static bool is_one_of(const char *text, const char *const *known) {
    while (*known && strcmp(text, *known) != 0)
        known++;
    return *known != NULL;
}

/* Goes down through objects and lists of one, to the thing that they stand for. */
static const json_t *essence(const json_t *value) {
    if (json_array_size(value) == 1)
        return essence(json_array_get(value, 0));
    for (const char *const *name = telling_members; json_is_object(value) && *name; name++)
        if (!is_empty(json_object_get(value, *name)))
            return essence(json_object_get(value, *name));
    return value;
}

static bool stands_for_nothing(const json_t *object) {
    for (const char *const *name = telling_members; *name; name++)
        if (json_object_get(object, *name))
            return true;
    return false;
}

static void describe(struct buf *out, const json_t *whole) {
    const json_t *value = essence(whole);
    if (is_empty(value) || stands_for_nothing(value))
        return;
    if (json_is_array(value)) {
        for (size_t i = 0; i < json_array_size(value); i++)
            describe(out, json_array_get(value, i));
        return;
    }
    if (out->length > 0)
        buf_add_text(out, ", ");
    if (json_is_string(value)) {
        buf_add_text(out, json_string_value(value));
    } else if (json_is_integer(value)) {
        buf_printf(out, "%" PRId64, (int64_t)json_integer_value(value));
    } else {
        FREED char *written = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_SORT_KEYS);
        buf_add_text(out, written);
    }
}

static const char *text_of(struct cell *cell, const json_t *value) {
    if (json_is_string(value))
        return json_string_value(value);
    buf_truncate(&cell->text, 0);
    describe(&cell->text, value);
    return buf_text(&cell->text);
}

static bool is_plain_number(const char *text) {
    struct number number;
    return number_read_plain(text, &number);
}

/* A number may come as text, but only a text cell is sure to show just what it holds. */
static void read_sheet_cell(struct cell *cell, struct raw_cell raw) {
    const char *shown = is_empty(raw.display) ? NULL : json_string_value(raw.display);
    bool has_value = !is_empty(raw.value) && !json_is_object(raw.value);
    cell->value = has_value || !shown ? text_of(cell, raw.value) : shown;
    cell->shown = shown ? shown : cell->value;
    bool formatted = strcmp(cell->value, cell->shown) != 0 && is_plain_number(cell->value);
    cell->kind = json_is_number(raw.value) || formatted ? CELL_NUMBER : CELL_TEXT;
}

static void read_field(struct cell *cell, struct raw_cell raw, const struct zone *zone) {
    static const int64_t first_ms = -30610137600000, last_ms = 253402128000000; /* 1000 to 9999 */
    const json_t *value = essence(raw.value);
    int64_t ms = 0;
    cell->value = text_of(cell, value);
    cell->kind = json_is_array(value) ? CELL_LIST : CELL_TEXT;
    if (is_one_of(raw.field_type, date_fields) && text_to_int(cell->value, &ms) && ms >= first_ms &&
        ms <= last_ms) {
        buf_truncate(&cell->text, 0);
        buf_add_text(&cell->text, time_local(ms, zone).text);
        cell->value = buf_text(&cell->text);
        cell->kind = CELL_INSTANT;
    } else if (json_is_number(value) ||
               (is_one_of(raw.field_type, number_fields) && is_plain_number(cell->value))) {
        cell->kind = CELL_NUMBER;
    }
    cell->shown = cell->value;
}

void cell_read(struct cell *cell, struct raw_cell raw, const struct zone *zone) {
    if (raw.field_type)
        read_field(cell, raw, zone);
    else
        read_sheet_cell(cell, raw);
    if (fold_is_blank(cell->value))
        cell->kind = CELL_BLANK;
    else if (*cell->shown == '#' && is_one_of(cell->shown, formula_errors))
        cell->kind = CELL_ERROR;
}

struct letters cell_letters(size_t position) {
    struct letters letters = {0};
    for (size_t rest = position + 1; rest > 0; rest = (rest - 1) / 26) {
        memmove(letters.text + 1, letters.text, sizeof letters.text - 2);
        letters.text[0] = (char)('A' + (rest - 1) % 26);
    }
    return letters;
}
