#include "sandbox/dingtalk/cell.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/calendar.h"
#include "base/json.h"
#include "base/text.h"

enum {
    SCIENTIFIC_DIGITS = 12,
    DAY_SECONDS = 86400,
    SERIAL_OF_1970 = 25569,
    SERIAL_OF_2026 = 46023,
};

static bool is_json_number(const char *text) {
    json_auto_t *number = json_loads(text, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, NULL);
    return json_is_real(number);
}

bool cell_is_valid(const json_t *cell) {
    if (!json_is_object(cell))
        return !json_is_array(cell);
    const char *number = json_get_text(cell, "number");
    size_t known = (number || json_object_get(cell, "value")) +
                   (json_get_text(cell, "display") != NULL) +
                   (json_get_text(cell, "formula") != NULL);
    return known == json_object_size(cell) && (!number || is_json_number(number));
}

bool cell_is_empty(const json_t *cell) {
    return !cell || json_is_null(cell) || text_equal(json_string_value(cell), "");
}

static void write_json(struct buf *out, const json_t *value) {
    FREED char *text = json_write(value);
    buf_add_text(out, text);
}

static void write_number(struct buf *out, const char *digits, enum view view,
                         const struct ding_switches *switches) {
    if (view == VIEW_VALUES)
        buf_printf(out, switches->numbers_as_text ? "\"%s\"" : "%s", digits);
    else if (strcspn(digits, ".eE") >= SCIENTIFIC_DIGITS)
        buf_printf(out, "\"%.4E\"", strtod(digits, NULL));
    else
        buf_printf(out, "\"%s\"", digits);
}

static void write_value(struct buf *out, const json_t *value, enum view view,
                        const struct ding_switches *switches) {
    static const char *const empties[] = {
        [BLANK_AS_TEXT] = "\"\"", [BLANK_AS_NULL] = "null", [BLANK_AS_OBJECT] = "{}"};
    if (cell_is_empty(value)) {
        buf_add_text(out, empties[view == VIEW_VALUES ? switches->empty_value : BLANK_AS_TEXT]);
    } else if (json_is_number(value)) {
        FREED char *digits = json_write(value);
        write_number(out, digits, view, switches);
    } else if (view == VIEW_VALUES || json_is_string(value)) {
        write_json(out, value);
    } else {
        buf_add_text(out, json_is_true(value) ? "\"TRUE\"" : "\"FALSE\"");
    }
}

void cell_write(struct buf *out, const json_t *cell, enum view view,
                const struct ding_switches *switches, int64_t reads) {
    json_t *formula = json_object_get(cell, "formula");
    json_t *display = json_object_get(cell, "display");
    const char *number = json_get_text(cell, "number");
    if (view == VIEW_FORMULAS)
        write_value(out, formula, view, switches);
    else if (text_equal(json_string_value(formula), "=NOW()"))
        buf_printf(out, "\"%d.%06" PRId64 "\"", SERIAL_OF_2026, reads);
    else if (view == VIEW_DISPLAY && display)
        write_json(out, display);
    else if (number)
        write_number(out, number, view, switches);
    else
        write_value(out, json_is_object(cell) ? json_object_get(cell, "value") : cell, view,
                    switches);
}

static void write_moment(struct buf *out, int64_t seconds_into_2026, enum view view,
                         const struct ding_switches *switches) {
    if (view == VIEW_VALUES) {
        buf_printf(out, switches->numbers_as_text ? "\"%.10f\"" : "%.10f",
                   SERIAL_OF_2026 + (double)seconds_into_2026 / DAY_SECONDS);
        return;
    }
    struct civil at = civil_from_seconds((int64_t)(SERIAL_OF_2026 - SERIAL_OF_1970) * DAY_SECONDS +
                                         seconds_into_2026);
    buf_printf(out, "\"%d/%d/%d %02d:%02d:%02d\"", at.year, at.month, at.day, at.hour, at.minute,
               at.second);
}

void cell_write_generated(struct buf *out, int64_t row, int64_t column, enum view view,
                          const struct ding_switches *switches) {
    char digits[48];
    int64_t seed = row * 31 + column;
    if (view == VIEW_FORMULAS) {
        buf_add_text(out, "\"\"");
    } else if (row == 0) {
        buf_printf(out, column ? "\"c%" PRId64 "\"" : "\"code\"", column);
    } else if (column == 0) {
        buf_printf(out, "\"R%07" PRId64 "\"", row);
    } else if (column % 4 == 1) {
        buf_printf(out, "\"文本 %" PRId64 "\"", seed);
    } else if (column % 4 == 0) {
        write_moment(out, seed, view, switches);
    } else {
        snprintf(digits, sizeof digits, "%" PRId64 "%s", seed, column % 4 == 2 ? "" : ".25");
        write_number(out, digits, view, switches);
    }
}
