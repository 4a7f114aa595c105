#include "jobs/taobao/sheet.h"

#include <csv.h>
#include <ctype.h>
#include <stdint.h>
#include <string.h>

#include "base/buf.h"
#include "base/json.h"
#include "base/text.h"

enum { HEADER_LINE_LIMIT = 30, SAMPLE_BYTES = 8192, CELL_LIMIT = 100000, NO_RANK = INT32_MAX };

#define DELIMITERS ",\t;|"
#define DIGITS "0123456789"

/* Rows */

struct reader {
    sheet_visitor *visit;
    void *arg;
    struct sheet_row row;
    bool is_within_row, is_too_wide;
};

static const char *cell_at(const json_t *cells, size_t index) {
    const char *cell = json_string_value(json_array_get(cells, index));
    return cell ? cell : "";
}

static void on_cell(void *bytes, size_t length, void *arg) {
    struct reader *reader = arg;
    FREED char *raw = mem_strndup(bytes ? bytes : "", length);
    FREED char *cell = text_trimmed(raw);
    reader->is_too_wide |= json_array_size(reader->row.cells) == CELL_LIMIT;
    if (!reader->is_too_wide)
        json_push(reader->row.cells, json_text(cell));
}

static void on_row_end(UNUSED int terminator, void *arg) {
    struct reader *reader = arg;
    json_t *cells = reader->row.cells;
    size_t count = json_array_size(cells);
    while (count > 0 && !*cell_at(cells, count - 1))
        json_array_remove(cells, --count);
    if (count > 0 && !reader->is_too_wide)
        reader->visit(&reader->row, reader->arg);
    json_array_clear(cells);
    reader->is_within_row = false;
}

static size_t line_length(const char *text) {
    size_t length = strcspn(text, "\r\n");
    return length + (text_starts_with(text + length, "\r\n") ? 2 : text[length] != '\0');
}

static void csv_parser_drop(struct csv_parser *parser) {
    csv_free(parser);
}

/* libcsv counts no lines, so it is fed one at a time. It is strict only about a quote that is still
 * open at the end, since ="123" has quotes where CSV allows none. */
static bool read_rows(const char *text, char delimiter, size_t last_line, struct reader reader,
                      tide_error *err) {
    SCOPED(csv_parser) parser = {0};
    mem_require(csv_init(&parser, 0) == 0);
    csv_set_delim(&parser, (unsigned char)delimiter);
    json_auto_t *cells = json_array();
    reader.row.cells = cells;
    for (size_t line = 1; *text && line <= last_line && !reader.is_too_wide; line++) {
        size_t length = line_length(text);
        if (!reader.is_within_row)
            reader.row.line = line;
        reader.is_within_row |= strspn(text, " \r\n") < length;
        mem_require(csv_parse(&parser, text, length, on_cell, on_row_end, &reader) == length);
        text += length;
    }
    mem_require(csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI) == 0);
    if (csv_fini(&parser, on_cell, on_row_end, &reader) != 0)
        return tide_fail(err, TIDE_INVALID, "line %zu: a quote is opened and never closed",
                         reader.row.line);
    return !reader.is_too_wide || tide_fail(err, TIDE_TOO_LARGE, "line %zu: has more than %d cells",
                                            reader.row.line, CELL_LIMIT);
}

/* The header */

/* "Seller ID (required)" and "*seller_id:" are both "sellerid". */
static char *plain_title(const char *cell) {
    SCOPED(buf) plain = {0};
    for (const char *at = cell; *at && *at != '(' && !text_starts_with(at, "（"); at++)
        if (!isascii(*at) || isalnum((unsigned char)*at))
            buf_add_char(&plain, (char)tolower((unsigned char)*at));
    return mem_strdup(buf_text(&plain));
}

static int rank_of(const char *cell, const struct sheet_column *column) {
    FREED char *plain = plain_title(cell);
    const char *titles = column->titles;
    for (int rank = 0;; rank++) {
        FREED char *title = text_next_word(&titles);
        if (!title || text_equal(title, plain))
            return title ? rank : NO_RANK;
    }
}

/* Of the first cell after the place `after` that names `column` best; 0 if none does. */
static size_t place_of(const json_t *cells, const struct sheet_column *column, size_t after) {
    size_t place = 0;
    int best = NO_RANK;
    for (size_t i = after; i < json_array_size(cells); i++) {
        int rank = rank_of(cell_at(cells, i), column);
        place = rank < best ? i + 1 : place;
        best = MIN(best, rank);
    }
    return place;
}

struct search {
    struct sheet *sheet;
    char delimiter;
    size_t most_columns;
};

/* The header is the row, under any delimiter, that names the most columns. */
static void consider_header(const struct sheet_row *row, void *arg) {
    struct search *search = arg;
    struct sheet *sheet = search->sheet;
    size_t places[SHEET_COLUMN_LIMIT] = {0};
    size_t named = 0;
    for (size_t i = 0; sheet->columns[i].name; i++) {
        places[i] = place_of(row->cells, &sheet->columns[i], 0);
        named += places[i] > 0;
    }
    if (!places[0] || named <= search->most_columns)
        return;
    search->most_columns = named;
    sheet->delimiter = search->delimiter;
    sheet->header_line = row->line;
    memcpy(sheet->places, places, sizeof places);
    json_decref(sheet->titles);
    sheet->titles = json_copy(row->cells);
}

static char commonest_delimiter(const char *text) {
    size_t counts[UINT8_MAX + 1] = {0};
    bool is_quoted = false;
    for (size_t i = 0; text[i] && i < SAMPLE_BYTES; i++) {
        is_quoted ^= text[i] == '"';
        counts[(uint8_t)text[i]] += !is_quoted;
    }
    char best = DELIMITERS[0];
    for (const char *other = DELIMITERS; *other; other++)
        if (counts[(uint8_t)*other] > counts[(uint8_t)best])
            best = *other;
    return best;
}

static bool check_no_twin(const struct sheet *sheet, size_t index, tide_error *err) {
    const struct sheet_column *column = &sheet->columns[index];
    size_t place = sheet->places[index];
    size_t twin = place ? place_of(sheet->titles, column, place) : 0;
    if (!twin || rank_of(cell_at(sheet->titles, twin - 1), column) !=
                     rank_of(cell_at(sheet->titles, place - 1), column))
        return true;
    return tide_fail(err, TIDE_INVALID, "line %zu: columns %zu and %zu are both %s; remove one",
                     sheet->header_line, place, twin, column->name);
}

bool sheet_open(struct sheet *sheet, tide_error *err) {
    sheet->delimiter = commonest_delimiter(sheet->text);
    struct search search = {.sheet = sheet};
    for (const char *delimiter = DELIMITERS; *delimiter; delimiter++) {
        tide_error ignored; /* With the wrong delimiter, quotes need not make sense. */
        search.delimiter = *delimiter;
        read_rows(sheet->text, *delimiter, HEADER_LINE_LIMIT,
                  (struct reader){.visit = consider_header, .arg = &search}, &ignored);
    }
    for (size_t i = 0; sheet->columns[i].name; i++)
        if (!check_no_twin(sheet, i, err))
            return false;
    return true;
}

void sheet_drop(struct sheet *sheet) {
    json_decref(sheet->titles);
}

struct walk {
    const struct sheet *sheet;
    sheet_visitor *visit;
    void *arg;
};

static void visit_data(const struct sheet_row *row, void *arg) {
    const struct walk *walk = arg;
    if (row->line > walk->sheet->header_line && !json_equal(row->cells, walk->sheet->titles))
        walk->visit(row, walk->arg);
}

bool sheet_each_row(const struct sheet *sheet, sheet_visitor *visit, void *arg, tide_error *err) {
    struct walk walk = {sheet, visit, arg};
    return read_rows(sheet->text, sheet->delimiter, SIZE_MAX,
                     (struct reader){.visit = visit_data, .arg = &walk}, err);
}

/* Cells */

const char *sheet_cell(const struct sheet *sheet, const struct sheet_row *row, size_t column) {
    return sheet->places[column] ? cell_at(row->cells, sheet->places[column] - 1) : "";
}

char *sheet_unmarked(const char *cell) {
    static const struct {
        const char *opening;
        char closing; /* Optional in the cell. */
    } marks[] = {{"=\"", '"'}, {"\"", '"'}, {"'", '\''}, {"`", '`'}};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (!text_starts_with(cell, marks[i].opening))
            continue;
        const char *rest = cell + strlen(marks[i].opening);
        size_t length = strlen(rest);
        FREED char *inner =
            mem_strndup(rest, length - (length > 0 && rest[length - 1] == marks[i].closing));
        return text_trimmed(inner);
    }
    return text_trimmed(cell);
}

char *sheet_digits(const char *cell) {
    char *text = sheet_unmarked(cell);
    char *end = text + strspn(text, DIGITS);
    /* Three zeros could be a thousand. */
    if (end > text && (text_equal(end, ".0") || text_equal(end, ".00")))
        *end = '\0';
    return text;
}

bool sheet_is_scientific(const char *cell) {
    const char *exponent = cell + strspn(cell, DIGITS ".,");
    if (!isdigit((unsigned char)*cell) || toupper((unsigned char)*exponent) != 'E')
        return false;
    return text_is_digits(exponent + 1 + (exponent[1] == '+')) &&
           strlen(exponent) <= strlen("E+18");
}
