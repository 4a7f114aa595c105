#include "jobs/dingtalk/layout.h"

#include <inttypes.h>
#include <string.h>

#include "base/json.h"
#include "base/text.h"
#include "jobs/dingtalk/fold.h"

enum { LISTED_HEADERS = 40, NAME_SIZE = 120 };

/* One row, read as a header. */
struct header {
    int64_t row_no;
    json_t *names; /* By position, each on one line; "" for none. */
    json_t *types; /* In an AI table. */
    size_t positions[SYNC_COLUMN_LIMIT];
    size_t found; /* How many of the mapped columns it has. */
    size_t named; /* How many names it has. */
    const struct column *doubled;
    size_t doubled_at;
};

struct layout {
    const struct sync *sync;
    json_t *columns_by_name; /* From a folded header to the indexes of its columns. */
    struct header header;    /* Until one fits, the likeliest. */
    enum { SEARCHING, FOUND, MISMATCHED } state;
    int64_t rows, data_rows;
    json_t *titles;    /* The rows above the header, which may be repeated with it. */
    json_t *above;     /* The names in the row before, unless that was data. */
    int64_t change_no; /* The first row after data at which the columns moved. */
    struct cell cell;
    struct buf folded;
};

static void header_drop(struct header *header) {
    json_decref(header->names);
    json_decref(header->types);
}

static void header_move(struct header *to, struct header *from) {
    header_drop(to);
    *to = *from;
    from->names = from->types = NULL;
}

struct layout *layout_new(const struct sync *sync) {
    struct layout *layout = mem_alloc(sizeof *layout);
    *layout =
        (struct layout){.sync = sync, .columns_by_name = json_object(), .titles = json_array()};
    for (size_t i = 0; i < sync->columns.count; i++) {
        tide_texts headers = column_headers(sync_column(sync, i));
        layout->header.positions[i] = NO_POSITION;
        for (size_t j = 0; j < headers.count; j++) {
            const char *name = fold_header(&layout->folded, headers.items[j]);
            if (!json_object_get(layout->columns_by_name, name))
                json_put(layout->columns_by_name, name, json_array());
            json_push(json_object_get(layout->columns_by_name, name), json_integer((json_int_t)i));
        }
    }
    return layout;
}

void layout_free(struct layout *layout) {
    header_drop(&layout->header);
    json_decref(layout->columns_by_name);
    json_decref(layout->titles);
    json_decref(layout->above);
    cell_drop(&layout->cell);
    buf_drop(&layout->folded);
    free(layout);
}

/* Reading a row as a header */

static const char *name_at(const json_t *names, size_t position) {
    const char *name = json_string_value(json_array_get(names, position));
    return name ? name : "";
}

static const json_t *columns_named(struct layout *layout, const char *name) {
    return *name ? json_object_get(layout->columns_by_name, fold_header(&layout->folded, name))
                 : NULL;
}

static json_t *read_names(struct layout *layout, const json_t *raw) {
    json_t *names = json_array();
    for (size_t i = 0; i < raw_width(raw); i++) {
        cell_read(&layout->cell, raw_cell_at(raw, i), NULL);
        fold_trim(&layout->folded, layout->cell.shown);
        for (char *at = layout->folded.data; at && (at = strpbrk(at, "\t\r\n"));)
            *at = ' ';
        json_push(names, json_text(buf_text(&layout->folded)));
    }
    return names;
}

/* In a header of two rows, a name that spans both is in the upper one. */
static json_t *stack_names(json_t *upper, json_t *lower) {
    json_t *names = json_array();
    for (size_t i = 0; i < MAX(json_array_size(upper), json_array_size(lower)); i++)
        json_push(names, json_text(name_at(*name_at(lower, i) ? lower : upper, i)));
    return names;
}

/* Takes over `names`. */
static struct header match_names(struct layout *layout, json_t *names) {
    struct header header = {.names = names};
    for (size_t i = 0; i < layout->sync->columns.count; i++)
        header.positions[i] = NO_POSITION;
    for (size_t position = 0; position < json_array_size(names); position++) {
        const json_t *indexes = columns_named(layout, name_at(names, position));
        header.named += *name_at(names, position) != '\0';
        for (size_t i = 0; i < json_array_size(indexes); i++) {
            size_t index = (size_t)json_integer_value(json_array_get(indexes, i));
            if (header.positions[index] == NO_POSITION) {
                header.positions[index] = position;
                header.found++;
            } else if (header.positions[index] != position && !header.doubled) {
                header.doubled = sync_column(layout->sync, index);
                header.doubled_at = position;
            }
        }
    }
    return header;
}

static struct header read_header(struct layout *layout, int64_t row_no, const json_t *raw) {
    json_t *names = read_names(layout, raw);
    struct header header = match_names(layout, json_incref(names));
    if (layout->above && header.found > 0) {
        SCOPED(header) stacked = match_names(layout, stack_names(layout->above, names));
        /* A header's lower row adds names. A row of data beneath it covers some up. */
        if (stacked.found > header.found &&
            (layout->state != FOUND || stacked.found >= layout->header.found))
            header_move(&header, &stacked);
    }
    json_decref(layout->above);
    layout->above = names;
    header.row_no = row_no;
    header.types = json_incref(json_object_get(raw, "types"));
    return header;
}

static bool is_missing(const struct layout *layout, const struct header *header, size_t index) {
    const struct column *column = sync_column(layout->sync, index);
    return (column->key || column->required) && header->positions[index] == NO_POSITION;
}

static bool is_complete(const struct layout *layout, const struct header *header) {
    for (size_t i = 0; i < layout->sync->columns.count; i++)
        if (is_missing(layout, header, i))
            return false;
    return header->found > 0;
}

/* What a row is */

static void search(struct layout *layout, struct header *row) {
    const struct header *best = &layout->header;
    bool complete = is_complete(layout, row);
    if (complete && !row->doubled)
        layout->state = FOUND;
    else if ((complete && row->found > 1) || row->types || layout->rows >= HEADER_SEARCH_ROWS)
        layout->state = MISMATCHED;
    if (layout->state == FOUND || !best->names || row->found > best->found ||
        (row->found == best->found && row->named > best->named))
        header_move(&layout->header, row);
}

static bool same_positions(const struct layout *layout, const struct header *row) {
    return memcmp(row->positions, layout->header.positions,
                  layout->sync->columns.count * sizeof *row->positions) == 0;
}

/* A cell of data may happen to say what a header says, but most of a row will not. */
static bool is_header_again(const struct layout *layout, const struct header *row) {
    return same_positions(layout, row) || (row->found > 1 && row->found * 2 > layout->header.found);
}

/* Spares nearly every row the cost of being read as a header. One that is has a known name in some
 * cell; long texts, which are slow to fold, are tried only where a column's name would be. */
static bool may_be_header(struct layout *layout, const json_t *raw) {
    size_t anchor = 0;
    while (layout->header.positions[anchor] == NO_POSITION)
        anchor++;
    const json_t *values = json_object_get(raw, "values");
    for (size_t i = 0; i < json_array_size(values); i++) {
        const char *text = name_at(values, i);
        if ((i == layout->header.positions[anchor] || strnlen(text, NAME_SIZE) < NAME_SIZE) &&
            columns_named(layout, text))
            return true;
    }
    return layout->above || layout->rows <= HEADER_SEARCH_ROWS;
}

static bool repeats_title(const struct layout *layout, const json_t *raw) {
    const json_t *values = json_object_get(raw, "values");
    for (size_t i = 0; i < json_array_size(layout->titles); i++)
        if (json_equal(json_array_get(layout->titles, i), values))
            return true;
    return false;
}

static void adopt(struct layout *layout, struct header *row) {
    if (layout->data_rows > 0 && !layout->change_no && !same_positions(layout, row))
        layout->change_no = row->row_no;
    if (row->doubled || !is_complete(layout, row))
        layout->state = MISMATCHED;
    header_move(&layout->header, row);
}

static bool take_frame(struct layout *layout, int64_t row_no, const json_t *raw) {
    bool title = layout->data_rows > 0 && repeats_title(layout, raw);
    if (layout->state == FOUND && (layout->header.types || !(title || may_be_header(layout, raw))))
        return false;
    SCOPED(header) row = read_header(layout, row_no, raw);
    if (layout->state == SEARCHING)
        search(layout, &row);
    else if (!title && is_header_again(layout, &row))
        adopt(layout, &row);
    else
        return title;
    return true;
}

bool layout_take(struct layout *layout, int64_t row_no, const json_t *raw) {
    if (layout->state == MISMATCHED)
        return false;
    layout->rows++;
    if (take_frame(layout, row_no, raw)) {
        if (layout->data_rows == 0 && layout->rows <= HEADER_SEARCH_ROWS)
            json_push(layout->titles, json_deep_copy(json_object_get(raw, "values")));
        return false;
    }
    if (layout->data_rows++ == 0) /* The last frame row was the header itself. */
        json_array_remove(layout->titles, json_array_size(layout->titles) - 1);
    json_decref(TAKE(layout->above));
    return true;
}

size_t layout_position(const struct layout *layout, size_t index) {
    return layout->header.positions[index];
}

const char *layout_header(const struct layout *layout, size_t index) {
    return name_at(layout->header.names, layout->header.positions[index]);
}

const char *layout_field_type(const struct layout *layout, size_t index) {
    const struct header *header = &layout->header;
    return header->types ? name_at(header->types, header->positions[index]) : NULL;
}

/* Saying what was found */

static void add_name(struct buf *list, const char *between, const char *name) {
    char short_name[NAME_SIZE];
    text_fit(short_name, sizeof short_name, name);
    buf_printf(list, "%s\"%s\"", list->length ? between : "", short_name);
}

/* Such as: "故障标题" or "标题" (fault_title) */
static char *describe_column(const struct column *column) {
    SCOPED(buf) text = {0};
    tide_texts headers = column_headers(column);
    for (size_t i = 0; i < headers.count; i++)
        add_name(&text, " or ", headers.items[i]);
    buf_printf(&text, " (%s)", column->name);
    return buf_take(&text);
}

static bool is_mapped(const struct layout *layout, size_t position) {
    for (size_t i = 0; i < layout->sync->columns.count; i++)
        if (layout->header.positions[i] == position)
            return true;
    return false;
}

static char *list_names(const struct layout *layout, bool only_unmapped) {
    SCOPED(buf) list = {0};
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(layout->header.names); i++) {
        const char *name = name_at(layout->header.names, i);
        if (*name && !(only_unmapped && is_mapped(layout, i)) && ++count <= LISTED_HEADERS)
            add_name(&list, ", ", name);
    }
    if (count > LISTED_HEADERS)
        buf_printf(&list, " and %zu more", count - LISTED_HEADERS);
    return mem_strdup(buf_text(&list));
}

static void describe_mismatch(const struct layout *layout, struct buf *text) {
    const struct header *header = &layout->header;
    if (header->doubled && is_complete(layout, header)) {
        size_t index = (size_t)(header->doubled - sync_column(layout->sync, 0));
        FREED char *column = describe_column(header->doubled);
        buf_printf(text, "the header %s appears twice, in columns %s and %s; rename one of them",
                   column, cell_letters(header->positions[index]).text,
                   cell_letters(header->doubled_at).text);
        return;
    }
    for (size_t i = 0; i < layout->sync->columns.count; i++) {
        FREED char *column = describe_column(sync_column(layout->sync, i));
        if (is_missing(layout, header, i))
            buf_printf(text, "%sthe %s column %s is missing", text->length ? ", " : "",
                       sync_column(layout->sync, i)->key ? "key" : "required", column);
    }
    buf_printf(text, "%s; restore the header, or add its new name to `header` in the mapping%s",
               text->length ? "" : "every mapped column is missing",
               header->found ? "" : ", or leave this sheet out with `sheets`");
}

bool layout_check(const struct layout *layout, tide_error *err) {
    if (layout->state == FOUND || layout->rows == 0)
        return true;
    SCOPED(buf) text = {0};
    describe_mismatch(layout, &text);
    FREED char *names = list_names(layout, false);
    if (layout->header.types)
        return tide_fail(err, TIDE_INVALID, "%s. The table's fields are %s", text.data, names);
    return tide_fail(err, TIDE_INVALID, "%s. The headers found, in row %" PRId64 ", are %s",
                     text.data, layout->header.row_no, names);
}

void layout_warn(const struct layout *layout, json_t *warnings) {
    if (layout->data_rows == 0)
        json_push(warnings, json_text("there are no rows of data"));
    if (layout->state != FOUND)
        return;
    for (size_t i = 0; i < layout->sync->columns.count; i++) {
        FREED char *column = describe_column(sync_column(layout->sync, i));
        if (layout->header.positions[i] == NO_POSITION)
            json_push(warnings, json_sprintf("the column %s is missing, so it is NULL", column));
    }
    FREED char *unmapped = list_names(layout, true);
    if (*unmapped)
        json_push(warnings,
                  json_sprintf("not mapped, and kept only in the raw rows: %s", unmapped));
    if (layout->change_no)
        json_push(warnings, json_sprintf("row %" PRId64 " is a header with other columns than the "
                                         "one before, and the rows below it follow it",
                                         layout->change_no));
}
