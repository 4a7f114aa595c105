/* Every cell is kept as text, end to end in one block: it costs its length and five bytes, and
 * reads the same whichever database and column type it came from. */
#include "sql/rows.h"

#include <assert.h>
#include <string.h>

#include "base/buf.h"
#include "base/calendar.h"

#define NULL_CELL UINT32_MAX

struct db_rows {
    struct buf texts;  /* Each ends with a NUL. */
    struct buf starts; /* A uint32_t for each cell: its place in `texts`, or NULL_CELL. */
    size_t columns;
    size_t row; /* Counting from 1; 0 before the first. */
    bool marks_nul;
};

struct db_rows *rows_new(bool marks_nul) {
    struct db_rows *rows = mem_alloc(sizeof *rows);
    rows->marks_nul = marks_nul;
    return rows;
}

void db_rows_free(struct db_rows *rows) {
    if (!rows)
        return;
    buf_drop(&rows->texts);
    buf_drop(&rows->starts);
    free(rows);
}

void rows_set_columns(struct db_rows *rows, size_t columns) {
    rows->columns = columns;
}

bool rows_add(struct db_rows *rows, const char *text, size_t length, tide_error *err) {
    if (rows->texts.length + rows->starts.length + length > DB_RESULT_LIMIT)
        return tide_fail(err, TIDE_TOO_LARGE, "a result is over %d MiB", DB_RESULT_LIMIT >> 20);
    uint32_t start = text ? (uint32_t)rows->texts.length : NULL_CELL;
    buf_add(&rows->starts, &start, sizeof start);
    if (text) {
        buf_add(&rows->texts, text, length);
        for (size_t i = start; rows->marks_nul && i < rows->texts.length; i++)
            if (rows->texts.data[i] == '\0')
                rows->texts.data[i] = '\xFF';
        buf_add_char(&rows->texts, '\0');
    }
    return true;
}

size_t db_rows_count(const struct db_rows *rows) {
    return rows->columns ? rows->starts.length / sizeof(uint32_t) / rows->columns : 0;
}

bool db_next(struct db_rows *rows) {
    if (rows->row == db_rows_count(rows))
        return false;
    rows->row++;
    return true;
}

const char *db_get_text(const struct db_rows *rows, int column) {
    assert(rows->row > 0 && column >= 0 && (size_t)column < rows->columns);
    size_t cell = (rows->row - 1) * rows->columns + (size_t)column;
    uint32_t start = 0;
    memcpy(&start, rows->starts.data + cell * sizeof start, sizeof start);
    return start == NULL_CELL ? NULL : rows->texts.data + start;
}

bool db_is_null(const struct db_rows *rows, int column) {
    return !db_get_text(rows, column);
}

int64_t db_get_int(const struct db_rows *rows, int column) {
    const char *text = db_get_text(rows, column);
    return text ? strtoll(text, NULL, 10) : 0;
}

int64_t db_get_ms(const struct db_rows *rows, int column) {
    const char *text = db_get_text(rows, column);
    int64_t ms = 0;
    return text && stamp_parse(text, &ms) ? ms : NEVER_MS;
}
