#include "jobs/dingtalk/convert.h"

#include <inttypes.h>
#include <string.h>

#include "base/json.h"
#include "base/text.h"
#include "jobs/dingtalk/cell_time.h"
#include "jobs/dingtalk/fold.h"
#include "jobs/dingtalk/moment.h"
#include "jobs/dingtalk/number.h"

/* A sheet shows a number of this many digits as 1.2346E+11. */
enum { ABRIDGED_FROM = 12 };

struct converter {
    const struct column *column;
    char **choices; /* An enum's values, folded. */
    struct buf folded, out;
};

struct converter *converter_new(const struct column *column) {
    struct converter *converter = mem_alloc(sizeof *converter);
    converter->column = column;
    converter->choices = mem_array(column->values.count + 1, sizeof *converter->choices);
    for (size_t i = 0; i < column->values.count; i++)
        converter->choices[i] = mem_strdup(fold_cell(&converter->folded, column->values.items[i]));
    return converter;
}

void converter_free(struct converter *converter) {
    for (char **choice = converter->choices; *choice; choice++)
        free(*choice);
    free(converter->choices);
    buf_drop(&converter->folded);
    buf_drop(&converter->out);
    free(converter);
}

/* Numbers */

/* A number cell is a double, good for 15 digits. Text keeps any number of them, unless it was
 * pasted from a cell that had been shortened. */
static bool check_digits_kept(const struct cell *cell, const struct number *number,
                              tide_error *err) {
    int digits = number_whole_digits(number);
    bool pasted =
        number->abridged && digits >= ABRIDGED_FROM && text_equal(cell->value, cell->shown);
    if (cell->kind == CELL_NUMBER ? digits <= JSON_DIGITS : !pasted)
        return true;
    return tide_fail(err, TIDE_INVALID,
                     "is a long number that the sheet has rounded, so its last digits are lost; "
                     "format the column as text (文本) and enter it again in full");
}

static bool read_number(struct converter *converter, const struct cell *cell, struct number *number,
                        tide_error *err) {
    if (!number_read_plain(cell->value, number) &&
        (cell->kind == CELL_LIST ||
         !number_read(fold_cell(&converter->folded, cell->value), number)))
        return tide_fail(err, TIDE_INVALID,
                         "is not a number; write one such as 1234.5 or 1,234.50, with a point "
                         "before any decimals and no words%s",
                         converter->column->key || converter->column->required
                             ? ""
                             : ", or leave the cell empty");
    if (!check_digits_kept(cell, number, err))
        return false;
    if (cell->kind == CELL_NUMBER)
        number_settle(number);
    return true;
}

static bool shows_moment(struct converter *converter, const struct cell *cell) {
    struct moment moment;
    struct number number;
    if (cell->kind != CELL_NUMBER || number_read_plain(cell->shown, &number))
        return false;
    const char *shown = fold_cell(&converter->folded, cell->shown);
    return !number_read(shown, &number) && moment_read(shown, &moment) != MOMENT_UNREADABLE;
}

/* Typing 3-5 or 1/2 makes a date, whose count of days is nobody's quantity. */
static bool read_quantity(struct converter *converter, const struct cell *cell,
                          struct number *number, tide_error *err) {
    if (shows_moment(converter, cell))
        return tide_fail(err, TIDE_INVALID,
                         "is a date or a time, not a number; format the cell as a number and enter "
                         "it again");
    return read_number(converter, cell, number, err);
}

static bool to_integer(struct converter *converter, const struct cell *cell, struct db_value *value,
                       tide_error *err) {
    struct number number = {0};
    if (!read_quantity(converter, cell, &number, err))
        return false;
    if (converter->column->round)
        number_round(&number, 0);
    const char *text = number_write(&converter->out, &number);
    if (number_places(&number) > 0)
        return tide_fail(err, TIDE_INVALID,
                         "holds %s, which is not a whole number; enter a whole number, or have the "
                         "column mapped with `type: decimal` or `round: true`",
                         text);
    *value = db_int(0);
    return text_to_int(text, &value->number) ||
           tide_fail(err, TIDE_INVALID,
                     "is too large for an integer; correct it, or have the column mapped as text");
}

static bool to_decimal(struct converter *converter, const struct cell *cell, struct db_value *value,
                       tide_error *err) {
    int scale = (int)converter->column->scale;
    struct number number = {0};
    if (!read_quantity(converter, cell, &number, err))
        return false;
    if (converter->column->round)
        number_round(&number, scale);
    *value = db_text(number_write(&converter->out, &number));
    if (number_places(&number) > scale)
        return tide_fail(
            err, TIDE_INVALID,
            "holds %s, which has more than %d decimals; round it in the sheet with "
            "ROUND(), or have the column mapped with a larger `scale` or `round: true`",
            value->text, scale);
    return number_whole_digits(&number) <= DECIMAL_DIGITS - scale ||
           tide_fail(err, TIDE_INVALID,
                     "has more than %d digits before the point; correct it, or have the column "
                     "mapped with a smaller `scale`",
                     DECIMAL_DIGITS - scale);
}

/* Text */

/* Whether a number's format says something that its digits do not, and hides none of them: 000123,
 * 1.50, 12%, 138-0013-8000. Mere grouping must not make another key of 1,234. */
static bool format_is_telling(struct converter *converter, const struct cell *cell,
                              const struct number *number) {
    struct number shown;
    const char *folded = fold_cell(&converter->folded, cell->shown);
    if (number_read(folded, &shown))
        return number_equal(number, &shown) && !strpbrk(folded, ",e") &&
               !(converter->column->key && strchr(folded, '.'));
    size_t kept = 0;
    for (const char *at = folded; *at; at++)
        if (*at >= '0' && *at <= '9')
            converter->folded.data[kept++] = *at;
    buf_truncate(&converter->folded, kept);
    return number_read_plain(buf_text(&converter->folded), &shown) && number_equal(number, &shown);
}

/* What a cell says, or NULL. */
static const char *read_text(struct converter *converter, const struct cell *cell,
                             tide_error *err) {
    struct number number = {0};
    if (cell->kind != CELL_NUMBER) {
        bool scientific = strchr(cell->value, '+') && number_read_plain(cell->value, &number);
        return !scientific || check_digits_kept(cell, &number, err) ? cell->value : NULL;
    }
    if (shows_moment(converter, cell))
        return cell->shown;
    if (!read_number(converter, cell, &number, err))
        return NULL;
    return format_is_telling(converter, cell, &number) ? cell->shown
                                                       : number_write(&converter->folded, &number);
}

static int64_t count_characters(const char *text) {
    int64_t count = 0;
    for (; *text; text++)
        count += (*text & 0xC0) != 0x80;
    return count;
}

static bool to_text(struct converter *converter, const struct cell *cell, struct db_value *value,
                    tide_error *err) {
    const char *text = read_text(converter, cell, err);
    if (!text)
        return false;
    if (converter->column->key) {
        fold_trim(&converter->out, text);
    } else {
        buf_truncate(&converter->out, 0);
        buf_add_text(&converter->out, text);
    }
    *value = db_text(buf_text(&converter->out));
    int64_t limit = column_max_length(converter->column);
    if ((int64_t)converter->out.length <= limit || count_characters(value->text) <= limit)
        return true;
    return tide_fail(err, TIDE_INVALID,
                     "has %" PRId64 " characters; shorten it to %" PRId64
                     ", or have the column mapped with a larger `max_length`",
                     count_characters(value->text), limit);
}

/* Choices */

static bool to_boolean(struct converter *converter, const struct cell *cell, struct db_value *value,
                       tide_error *err) {
    static const char *const words[][2] = {
        {"否", "是"}, {"false", "true"}, {"0", "1"},   {"no", "yes"},        {"n", "y"},
        {"f", "t"},   {"假", "真"},      {"错", "对"}, {"无", "有"},         {"不是", "是的"},
        {"×", "√"},   {"✗", "✓"},        {"✘", "✔"},   {"\u274C", "\u2705"}, {"☐", "☑"},
    };
    const char *folded = fold_cell(&converter->folded, cell->value);
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        for (int truth = 0; truth <= 1; truth++) {
            *value = db_int(truth);
            if (strcmp(folded, words[i][truth]) == 0)
                return true;
        }
    }
    return tide_fail(err, TIDE_INVALID, "is neither yes nor no; write 是 or 否, or TRUE or FALSE");
}

/* An exact match wins, since two values may differ only by case. */
static const char *find_choice(struct converter *converter, const char *text) {
    tide_texts values = converter->column->values;
    for (size_t i = 0; i < values.count; i++)
        if (strcmp(text, values.items[i]) == 0)
            return values.items[i];
    const char *folded = fold_cell(&converter->folded, text);
    const char *found = NULL;
    for (size_t i = 0; i < values.count; i++) {
        if (strcmp(folded, converter->choices[i]) != 0)
            continue;
        if (found)
            return NULL;
        found = values.items[i];
    }
    return found;
}

static bool to_enum(struct converter *converter, const struct cell *cell, struct db_value *value,
                    tide_error *err) {
    enum { LISTED = 12 };
    tide_texts values = converter->column->values;
    const char *choice = find_choice(converter, cell->value);
    *value = db_text(choice ? choice : find_choice(converter, cell->shown));
    if (value->text)
        return true;
    SCOPED(buf) list = {0};
    for (size_t i = 0; i < MIN(values.count, LISTED); i++)
        buf_printf(&list, "%s%s", i ? ", " : "", values.items[i]);
    if (values.count > LISTED)
        buf_printf(&list, " and %zu more", values.count - LISTED);
    return tide_fail(err, TIDE_INVALID, "is not an allowed value; write one of %s",
                     buf_text(&list));
}

static bool to_moment(struct converter *converter, const struct cell *cell, struct db_value *value,
                      tide_error *err) {
    if (!cell_time_write(&converter->out, cell, converter->column->type, err))
        return false;
    *value = db_text(buf_text(&converter->out));
    return true;
}

bool convert(struct converter *converter, const struct cell *cell, struct db_value *value,
             tide_error *err) {
    static bool (*const to_type[])(struct converter *, const struct cell *, struct db_value *,
                                   tide_error *) = {
        [COLUMN_TEXT] = to_text,       [COLUMN_INTEGER] = to_integer, [COLUMN_DECIMAL] = to_decimal,
        [COLUMN_DATE] = to_moment,     [COLUMN_TIME] = to_moment,     [COLUMN_DATETIME] = to_moment,
        [COLUMN_BOOLEAN] = to_boolean, [COLUMN_ENUM] = to_enum,
    };
    const struct column *column = converter->column;
    if (cell->kind == CELL_ERROR)
        return tide_fail(err, TIDE_INVALID,
                         "shows the formula error %s; mend the formula, or enter the value",
                         cell->shown);
    if (cell->kind != CELL_BLANK)
        return to_type[column->type](converter, cell, value, err);
    *value = db_null();
    if (!column->key && !column->required)
        return true;
    return tide_fail(err, TIDE_INVALID, "is empty, but %s; fill it in%s",
                     column->key ? "it is the row's key" : "it is required",
                     column->fill_down ? ""
                                       : " (merged cells need `fill_down: true` in the mapping)");
}
