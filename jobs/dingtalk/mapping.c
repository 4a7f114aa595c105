#include "jobs/dingtalk/mapping.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/scan.h"
#include "base/text.h"
#include "jobs/dingtalk/convert.h"
#include "jobs/dingtalk/layout.h"

/* What a pass knows of one mapped column. */
struct slot {
    struct converter *converter;
    struct raw_cell above; /* For `fill_down`: the last cell with something in it. Owned. */
    bool ever_filled;
};

struct mapping {
    const struct sync *sync;
    const struct zone *zone;
    struct layout *layout;
    int64_t row_no;
    int64_t total_no; /* The first row that looks like a total. */
    bool converted;
    struct cell cell;
    struct slot slots[SYNC_COLUMN_LIMIT];
    struct db_value values[SYNC_COLUMN_LIMIT];
};

struct mapping *mapping_new(const struct sync *sync) {
    struct mapping *mapping = mem_alloc(sizeof *mapping);
    mapping->sync = sync;
    mapping->zone = sync_zone(sync);
    mapping->layout = layout_new(sync);
    for (size_t i = 0; i < sync->columns.count; i++)
        mapping->slots[i].converter = converter_new(sync_column(sync, i));
    return mapping;
}

static void remember(struct slot *slot, struct raw_cell cell) {
    json_decref(slot->above.value);
    json_decref(slot->above.display);
    slot->above =
        (struct raw_cell){.value = json_incref(cell.value), .display = json_incref(cell.display)};
}

static void forget_cells_above(struct mapping *mapping) {
    for (size_t i = 0; i < mapping->sync->columns.count; i++)
        remember(&mapping->slots[i], (struct raw_cell){0});
}

void mapping_free(struct mapping *mapping) {
    if (!mapping)
        return;
    forget_cells_above(mapping);
    for (size_t i = 0; i < mapping->sync->columns.count; i++)
        converter_free(mapping->slots[i].converter);
    layout_free(mapping->layout);
    cell_drop(&mapping->cell);
    free(mapping);
}

enum row_kind mapping_classify(struct mapping *mapping, int64_t row_no, const json_t *raw) {
    mapping->row_no = row_no;
    if (raw_row_is_blank(raw))
        return ROW_FRAME;
    if (layout_take(mapping->layout, row_no, raw))
        return ROW_DATA;
    forget_cells_above(mapping); /* No merged cell reaches across a header. */
    return ROW_FRAME;
}

static void read_cell(struct mapping *mapping, size_t index, const json_t *raw) {
    struct slot *slot = &mapping->slots[index];
    struct raw_cell cell = raw_cell_at(raw, layout_position(mapping->layout, index));
    if (sync_column(mapping->sync, index)->fill_down) {
        if (!raw_cell_is_blank(cell))
            remember(slot, cell);
        cell = slot->above;
    }
    cell.field_type = layout_field_type(mapping->layout, index);
    cell_read(&mapping->cell, cell, mapping->zone);
    slot->ever_filled |= mapping->cell.kind != CELL_BLANK;
}

static void describe_bad_cell(const struct mapping *mapping, size_t index, const char *why,
                              struct bad_cell *bad) {
    const struct layout *layout = mapping->layout;
    const char *header = layout_header(layout, index);
    FREED char *reason = layout_field_type(layout, index)
                             ? mem_format("the field \"%s\" %s", header, why)
                             : mem_format("cell %s%" PRId64 " (%s) %s",
                                          cell_letters(layout_position(layout, index)).text,
                                          mapping->row_no, header, why);
    bad->column = sync_column(mapping->sync, index)->name;
    text_fit(bad->value, sizeof bad->value, mapping->cell.shown);
    text_fit(bad->reason, sizeof bad->reason, reason);
}

/* Only a warning: "Total" may be somebody's key, and no row is dropped on a guess. */
static bool looks_like_total(const json_t *raw) {
    static const char *const words[] = {"合计", "总计", "小计", "total", "subtotal", "grand total"};
    const char *first = json_string_value(raw_cell_at(raw, 0).value);
    for (size_t i = 0; first && i < COUNT_OF(words); i++) {
        const char *rest = first;
        if (scan_word(&rest, words[i]) &&
            (!*rest || text_equal(rest, ":") || text_equal(rest, "：")))
            return true;
    }
    return false;
}

const struct db_value *mapping_convert(struct mapping *mapping, const json_t *raw,
                                       struct bad_cell *bad) {
    bool good = true;
    tide_error why;
    mapping->converted = true;
    /* The cells after a bad one are still read, for the rows that fill down from them. */
    for (size_t i = 0; i < mapping->sync->columns.count; i++) {
        read_cell(mapping, i, raw);
        if (good &&
            !convert(mapping->slots[i].converter, &mapping->cell, &mapping->values[i], &why)) {
            describe_bad_cell(mapping, i, why.text, bad);
            good = false;
        }
    }
    if (good && !mapping->total_no && looks_like_total(raw))
        mapping->total_no = mapping->row_no;
    return good ? mapping->values : NULL;
}

bool mapping_check(const struct mapping *mapping, tide_error *err) {
    return layout_check(mapping->layout, err);
}

json_t *mapping_warnings(const struct mapping *mapping) {
    json_t *warnings = json_array();
    layout_warn(mapping->layout, warnings);
    for (size_t i = 0; mapping->converted && i < mapping->sync->columns.count; i++)
        if (!mapping->slots[i].ever_filled && layout_position(mapping->layout, i) != NO_POSITION)
            json_push(warnings, json_sprintf("the column \"%s\" (%s) is empty in every row",
                                             layout_header(mapping->layout, i),
                                             sync_column(mapping->sync, i)->name));
    if (mapping->total_no)
        json_push(warnings, json_sprintf("row %" PRId64 " looks like a total, and is read as data",
                                         mapping->total_no));
    return warnings;
}

static int64_t longest_value(const struct column *column) {
    size_t longest = 1;
    for (size_t i = 0; i < column->values.count; i++)
        longest = MAX(longest, strlen(column->values.items[i]));
    return (int64_t)longest;
}

/* Only a key is a VARCHAR, which an index needs: MySQL counts every one against the 64 KiB of a
 * row. On SQLite a decimal is TEXT, since any numeric type there is a double. */
struct sql_type mapping_sql_type(const struct column *column, enum db_dialect dialect) {
    static const struct sql_type mysql_types[COLUMN_ENUM + 1] = {
        [COLUMN_TEXT] = {"MEDIUMTEXT"},   [COLUMN_INTEGER] = {"BIGINT"},
        [COLUMN_DATE] = {"DATE"},         [COLUMN_TIME] = {"TIME"},
        [COLUMN_DATETIME] = {"DATETIME"}, [COLUMN_BOOLEAN] = {"TINYINT"},
    };
    enum { ENUM_LENGTH = 64 }; /* Room for the values that are added later. */
    bool whole = column->type == COLUMN_INTEGER || column->type == COLUMN_BOOLEAN;
    if (dialect == DB_SQLITE)
        return whole ? (struct sql_type){"INTEGER"} : (struct sql_type){"TEXT"};
    struct sql_type type = mysql_types[column->type];
    if (column->type == COLUMN_DECIMAL)
        snprintf(type.text, sizeof type.text, "DECIMAL(%d,%d)", DECIMAL_DIGITS, (int)column->scale);
    else if (column->type == COLUMN_ENUM)
        snprintf(type.text, sizeof type.text, "VARCHAR(%d)",
                 (int)MAX(longest_value(column), ENUM_LENGTH));
    else if (column->type == COLUMN_TEXT && column->key)
        snprintf(type.text, sizeof type.text, "VARCHAR(%d)", (int)column_max_length(column));
    return type;
}
