#include "jobs/dingtalk/guess.h"

#include <ctype.h>
#include <string.h>
#include <utf8proc.h>

#include "base/json.h"
#include "base/text.h"
#include "jobs/dingtalk/convert.h"
#include "jobs/dingtalk/fold.h"
#include "jobs/dingtalk/moment.h"
#include "jobs/dingtalk/number.h"

enum {
    TOP_ROWS = 30,      /* In which to look for the header. */
    NAME_BYTES = 42,    /* Leaves room for what is put around a name. */
    DECIMAL_SCALE = 18, /* The default. */
    ID_DIGITS = 11,     /* A telephone number, and anything longer, is no quantity. */
};

/* Narrowest first. An enum is never guessed: it would refuse the first value not in the sample. */
static const enum column_type candidates[] = {COLUMN_DATE,    COLUMN_DATETIME, COLUMN_TIME,
                                              COLUMN_INTEGER, COLUMN_DECIMAL,  COLUMN_BOOLEAN};

struct guess {
    const json_t *rows;
    const struct zone *zone;
    const json_t *header;
    size_t first_data; /* An index into `rows`. */
    json_t *columns, *notes;
    bool has_key;
    struct cell cell;
    struct buf folded;
};

static void guess_drop(struct guess *guess) {
    cell_drop(&guess->cell);
    buf_drop(&guess->folded);
}

/* The header */

struct shape {
    size_t filled;
    size_t labels; /* Cells that are neither numbers nor dates. */
};

static struct shape shape_of(struct guess *guess, const json_t *row) {
    struct shape shape = {0};
    for (size_t i = 0; i < raw_width(row); i++) {
        struct number number;
        struct moment moment;
        cell_read(&guess->cell, raw_cell_at(row, i), NULL);
        const char *text = fold_cell(&guess->folded, guess->cell.shown);
        shape.filled += guess->cell.kind != CELL_BLANK;
        shape.labels += guess->cell.kind == CELL_TEXT && !number_read(text, &number) &&
                        moment_read(text, &moment) != MOMENT_OK;
    }
    return shape;
}

/* The first row that is nearly as wide as any, since titles and notes are narrow. A wide note, such
 * as "填表人 | 张三 | 日期 | 2026/3/5", gives way to a wider row of labels under it. */
static size_t find_header(struct guess *guess) {
    struct shape shapes[TOP_ROWS + 1] = {0};
    size_t widest = 0;
    if (json_object_get(json_array_get(guess->rows, 0), "types"))
        return 0;
    for (size_t i = 0; i < TOP_ROWS; i++) {
        shapes[i] = shape_of(guess, json_array_get(guess->rows, i));
        widest = MAX(widest, shapes[i].filled);
    }
    size_t row = 0;
    while (shapes[row].filled * 3 < widest * 2)
        row++;
    bool gives_way =
        shapes[row].labels < shapes[row].filled && shapes[row + 1].labels >= shapes[row].filled;
    return row + gives_way;
}

/* The caller frees it. */
static char *header_at(struct guess *guess, size_t position) {
    cell_read(&guess->cell, raw_cell_at(guess->header, position), NULL);
    fold_trim(&guess->folded, guess->cell.shown);
    for (char *at = guess->folded.data; at && *at; at++)
        if (iscntrl((unsigned char)*at))
            *at = ' ';
    return mem_strdup(buf_text(&guess->folded));
}

/* From each folded header to how often it appears. */
static json_t *count_headers(struct guess *guess) {
    json_t *counts = json_object();
    for (size_t i = 0; i < raw_width(guess->header); i++) {
        FREED char *header = header_at(guess, i);
        const char *folded = fold_header(&guess->folded, header);
        json_put(counts, folded,
                 json_integer(json_integer_value(json_object_get(counts, folded)) + 1));
    }
    return counts;
}

/* Names */

static bool belongs_in_name(int32_t code) {
    utf8proc_category_t category = utf8proc_category(code);
    return code <= 0xFFFF &&
           ((category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO) ||
            category == UTF8PROC_CATEGORY_ND);
}

char *guess_sql_name(const char *text) {
    SCOPED(buf) folded = {0};
    SCOPED(buf) name = {0};
    bool gap = false;
    for (const char *at = fold_cell(&folded, text); *at && name.length < NAME_BYTES;) {
        int32_t code = 0;
        size_t length = MAX(text_decode(at, strlen(at), &code), 1);
        if (belongs_in_name(code)) {
            buf_add_text(&name, gap && name.length > 0 ? "_" : "");
            buf_add(&name, at, length);
        }
        gap = !belongs_in_name(code);
        at += length;
    }
    return mem_strdup(name.length > 0 ? name.data : "unnamed");
}

static char *unique_name(const struct guess *guess, const char *plain) {
    char *name = mem_format("%s%s", column_name_is_ours(plain) ? "sheet_" : "", plain);
    for (int number = 2; json_object_get(guess->columns, name); number++) {
        free(name);
        name = mem_format("%s_%d", plain, number);
    }
    return name;
}

static bool names_an_id(const char *name) {
    static const char *const endings[] = {"编号", "单号", "序号", "工号",  "学号", "编码",
                                          "货号", "_id",  "_no",  "_code", "_key", "_sku"};
    FREED char *words = mem_format("_%s", name);
    size_t length = strlen(words);
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (length >= strlen(endings[i]) &&
            text_equal(words + length - strlen(endings[i]), endings[i]))
            return true;
    return length > 2 && text_equal(words + length - 2, "id") && !isascii(words[length - 3]);
}

/* Types */

/* How the cells of one column of the sample fare as one type. */
struct trial {
    size_t read, refused, blank;
    bool repeats;    /* Some value appears twice. */
    bool like_an_id; /* Some value is digits that a number would not keep as they are. */
};

static bool is_like_an_id(const char *text) {
    bool signed_digits = *text == '+' && text_is_digits(text + 1);
    return (text_is_digits(text) || signed_digits) &&
           (strlen(text) >= ID_DIGITS || (text[0] == '0' && text[1]));
}

static struct trial try_column(struct guess *guess, size_t position, const struct column *column) {
    SCOPED(converter) *converter = converter_new(column);
    json_auto_t *seen = json_object();
    const json_t *types = json_object_get(guess->header, "types");
    struct trial trial = {0};
    for (size_t i = guess->first_data; i < json_array_size(guess->rows); i++) {
        const json_t *row = json_array_get(guess->rows, i);
        if (json_equal(row, guess->header))
            continue;
        struct raw_cell raw = raw_cell_at(row, position);
        raw.field_type = json_string_value(json_array_get(types, position));
        cell_read(&guess->cell, raw, guess->zone);
        struct db_value value = db_null();
        tide_error why;
        bool cut = column->type != COLUMN_DATETIME && guess->cell.kind == CELL_INSTANT &&
                   !strstr(guess->cell.value, " 00:00:00");
        if (guess->cell.kind == CELL_BLANK) {
            trial.blank++;
        } else if (!convert(converter, &guess->cell, &value, &why) ||
                   (cut && column->type != COLUMN_TEXT)) {
            trial.refused++;
        } else {
            trial.read++;
        }
        if (column->type == COLUMN_TEXT && value.type == DB_TEXT && value.text) {
            trial.repeats |= json_object_get(seen, value.text) != NULL;
            trial.like_an_id |= is_like_an_id(value.text);
            json_put(seen, value.text, json_null());
        }
    }
    return trial;
}

/* A cell that even text refuses, such as a formula's error, counts against no type. */
static enum column_type guess_type(struct guess *guess, size_t position, const char *header,
                                   struct trial as_text) {
    enum column_type nearest = COLUMN_TEXT;
    size_t most = as_text.read / 2;
    for (size_t i = 0; as_text.read > 0 && !as_text.like_an_id && i < COUNT_OF(candidates); i++) {
        struct column column = {.type = candidates[i], .scale = DECIMAL_SCALE};
        size_t read = try_column(guess, position, &column).read;
        if (read >= as_text.read)
            return candidates[i];
        nearest = read > most ? candidates[i] : nearest;
        most = MAX(most, read);
    }
    if (nearest != COLUMN_TEXT)
        json_push(guess->notes,
                  json_sprintf("\"%s\" is left as text: %zu of its %zu cells do not fit `type: %s`",
                               header, as_text.read - most, as_text.read,
                               column_type_names[nearest]));
    return COLUMN_TEXT;
}

/* A wrong key would drop rows as duplicates, so it must be named like one as well as be unique. */
static bool can_be_key(struct guess *guess, size_t position) {
    struct trial trial = try_column(guess, position, &(struct column){.key = true});
    return trial.read > 0 && trial.blank == 0 && !trial.repeats;
}

static void add_column(struct guess *guess, size_t position, const char *header) {
    FREED char *plain = guess_sql_name(header);
    FREED char *name = unique_name(guess, plain);
    json_t *column = json_pack("{ss}", "header", header);
    struct trial as_text = try_column(guess, position, &(struct column){.type = COLUMN_TEXT});
    bool id = names_an_id(plain);
    enum column_type type = id ? COLUMN_TEXT : guess_type(guess, position, header, as_text);
    if (type != COLUMN_TEXT)
        json_put(column, "type", json_text(column_type_names[type]));
    if (id && !guess->has_key && can_be_key(guess, position)) {
        json_put(column, "key", json_true());
        guess->has_key = true;
    }
    if (as_text.refused > 0)
        json_push(guess->notes, json_sprintf("%zu of the cells under \"%s\" will make bad rows; a "
                                             "run with dryRun says why",
                                             as_text.refused, header));
    json_put(guess->columns, name, column);
}

json_t *guess_mapping(const json_t *rows, const struct zone *zone) {
    SCOPED(guess) guess = {
        .rows = rows, .zone = zone, .columns = json_object(), .notes = json_array()};
    guess.first_data = find_header(&guess) + 1;
    guess.header = json_array_get(rows, guess.first_data - 1);
    json_auto_t *counts = count_headers(&guess);
    for (size_t i = 0; i < raw_width(guess.header); i++) {
        FREED char *header = header_at(&guess, i);
        if (!*header)
            continue;
        const char *flaw = NULL;
        if (json_integer_value(json_object_get(counts, fold_header(&guess.folded, header))) > 1)
            flaw = "another column has that header";
        else if (json_object_size(guess.columns) == SYNC_COLUMN_LIMIT)
            flaw = "a sync cannot have more columns";
        if (flaw)
            json_push(guess.notes, json_sprintf("column %s, \"%s\", is left out: %s",
                                                cell_letters(i).text, header, flaw));
        else
            add_column(&guess, i, header);
    }
    return json_pack("{so so}", "columns", guess.columns, "notes", guess.notes);
}

/* Several sheets */

/* NULL stands for text, which holds anything. */
static const char *wider_type(const char *a, const char *b) {
    static const char *const pairs[][2] = {{"integer", "decimal"}, {"date", "datetime"}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if ((text_equal(a, pairs[i][0]) && text_equal(b, pairs[i][1])) ||
            (text_equal(b, pairs[i][0]) && text_equal(a, pairs[i][1])))
            return pairs[i][1];
    return text_equal(a, b) ? a : NULL;
}

static bool same_header(const json_t *a, const json_t *b) {
    SCOPED(buf) folded_a = {0};
    SCOPED(buf) folded_b = {0};
    return b && text_equal(fold_header(&folded_a, json_get_text(a, "header")),
                           fold_header(&folded_b, json_get_text(b, "header")));
}

bool guess_widen(json_t *guess, const json_t *other) {
    json_t *columns = json_object_get(guess, "columns");
    const json_t *others = json_object_get(other, "columns");
    const char *name = NULL;
    json_t *column = NULL;
    json_object_foreach (columns, name, column)
        if (!same_header(column, json_object_get(others, name)))
            return false;
    json_object_foreach (columns, name, column) {
        const json_t *twin = json_object_get(others, name);
        const char *type = wider_type(json_get_text(column, "type"), json_get_text(twin, "type"));
        if (type)
            json_put(column, "type", json_text(type));
        else
            json_object_del(column, "type");
        if (!json_object_get(twin, "key"))
            json_object_del(column, "key");
    }
    return true;
}

json_t *guess_notes(const json_t *guess) {
    json_t *notes = json_deep_copy(json_object_get(guess, "notes"));
    const char *name = NULL;
    json_t *column = NULL;
    json_object_foreach (json_object_get(guess, "columns"), name, column)
        if (json_object_get(column, "key"))
            return notes;
    json_push(notes, json_text("no key was guessed; add `key: true` to the column that identifies "
                               "a row, if there is one"));
    return notes;
}
