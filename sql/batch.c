/* Many rows in few statements. Only a few sizes of statement are used, so that they stay cached. */
#include <string.h>

#include "base/buf.h"
#include "sql/driver.h"

enum {
    SIZE_STEP = 4, /* Each size of statement holds this many times the rows of the next. */
    MOST_PLACEHOLDERS = 65535,
    MOST_BYTES = 1 << 20, /* Well within any max_allowed_packet. A larger row goes alone. */
    VALUE_OVERHEAD_BYTES = 32,
};

struct batch {
    const char *table;
    const char *columns;
    size_t width;
    const struct db_value *values; /* Of the rows still to be sent. */
    size_t rows;
};

struct form {
    size_t most_rows;
    size_t uses_of_a_value; /* At most, counting a repeated key as a use. */
    void (*write_sql)(struct buf *sql, const struct batch *batch, size_t rows);
    /* Lists the values of the next `rows` as the SQL takes them, and returns how many. */
    size_t (*arrange)(struct db_value *out, const struct batch *batch, size_t rows);
};

static void repeat(struct buf *sql, const char *text, const char *separator, size_t count) {
    for (size_t i = 0; i < count; i++) {
        buf_add_text(sql, i > 0 ? separator : "");
        buf_add_text(sql, text);
    }
}

char *db_placeholders(size_t count) {
    struct buf list = {0};
    repeat(&list, "?", ", ", count);
    return buf_take(&list);
}

static void write_insert(struct buf *sql, const struct batch *batch, size_t rows) {
    FREED char *row = db_placeholders(batch->width);
    buf_printf(sql, "INSERT INTO %s (%s) VALUES (", batch->table, batch->columns);
    repeat(sql, row, "), (", rows);
    buf_add_char(sql, ')');
}

static size_t arrange_insert(struct db_value *out, const struct batch *batch, size_t rows) {
    memcpy(out, batch->values, rows * batch->width * sizeof *out);
    return rows * batch->width;
}

/* UPDATE t SET a = CASE id WHEN ? THEN ? ... END, b = ... WHERE id IN (?, ...)
 *
 * A join to a list of rows would be shorter, but the server would copy the list to a temporary
 * table, guessing each column's type and width, and might choose to scan the target. */
static void write_update(struct buf *sql, const struct batch *batch, size_t rows) {
    const char *column = batch->columns;
    FREED char *key = mem_strndup(column, strcspn(column, ","));
    buf_printf(sql, "UPDATE %s SET", batch->table);
    for (size_t i = 1; i < batch->width; i++) {
        column += strcspn(column, ",") + 1;
        buf_printf(sql, "%s%.*s = ", i > 1 ? "," : " ", (int)strcspn(column, ","), column);
        if (rows == 1) {
            buf_add_char(sql, '?');
            continue;
        }
        buf_printf(sql, "CASE %s ", key);
        repeat(sql, "WHEN ? THEN ?", " ", rows);
        buf_add_text(sql, " END");
    }
    FREED char *keys = db_placeholders(rows);
    buf_printf(sql, " WHERE %s IN (%s)", key, keys);
}

static size_t arrange_update(struct db_value *out, const struct batch *batch, size_t rows) {
    size_t count = 0;
    for (size_t column = 1; column < batch->width; column++) {
        /* Backwards, so that of two rows with one key the later wins, as it would one by one. */
        for (size_t row = rows; row-- > 0;) {
            if (rows > 1)
                out[count++] = batch->values[row * batch->width];
            out[count++] = batch->values[row * batch->width + column];
        }
    }
    for (size_t row = 0; row < rows; row++)
        out[count++] = batch->values[row * batch->width];
    return count;
}

static const struct form insert_form = {256, 1, write_insert, arrange_insert};
/* Fewer rows, since the server's work on a CASE grows with the square of their number. */
static const struct form update_form = {16, 2, write_update, arrange_update};

static bool fits(const struct db_value *values, size_t count) {
    size_t bytes = count * VALUE_OVERHEAD_BYTES;
    for (size_t i = 0; i < count && bytes <= MOST_BYTES; i++)
        bytes += values[i].type == DB_TEXT ? strlen(values[i].text) : 0;
    return bytes <= MOST_BYTES;
}

static bool send_all(struct db *db, const struct form *form, struct batch batch, tide_error *err) {
    size_t most_rows = db->pool->driver->batches ? form->most_rows : 1;
    size_t most_per_row = batch.width * form->uses_of_a_value;
    while (most_rows > 1 && most_rows * most_per_row > MOST_PLACEHOLDERS)
        most_rows /= SIZE_STEP;
    FREED struct db_value *values = mem_array(most_rows * most_per_row, sizeof *values);
    SCOPED(buf) sql = {0};
    for (size_t rows_in_sql = 0; batch.rows > 0;) {
        size_t rows = most_rows;
        size_t count = 0;
        while (rows > batch.rows)
            rows /= SIZE_STEP;
        while (count = form->arrange(values, &batch, rows), rows > 1 && !fits(values, count))
            rows /= SIZE_STEP;
        if (rows != rows_in_sql) {
            buf_truncate(&sql, 0);
            form->write_sql(&sql, &batch, rows);
            rows_in_sql = rows;
        }
        if (db_exec(db, buf_text(&sql), (struct db_args){values, count}, err) < 0)
            return false;
        batch.values += rows * batch.width;
        batch.rows -= rows;
    }
    return true;
}

static bool send_rows(struct db *db, const struct form *form, const char *table,
                      const char *columns, struct db_args values, tide_error *err) {
    size_t width = 1;
    for (const char *c = columns; *c; c++)
        width += *c == ',';
    if (values.count % width != 0) {
        tide_fail(err, TIDE_FAILED, "%zu values do not make whole rows of %s (%s)", values.count,
                  table, columns);
        return db_blame(db, err);
    }
    struct batch batch = {table, columns, width, values.values, values.count / width};
    return send_all(db, form, batch, err);
}

bool db_insert_rows(struct db *db, const char *table, const char *columns, struct db_args values,
                    tide_error *err) {
    return send_rows(db, &insert_form, table, columns, values, err);
}

bool db_update_rows(struct db *db, const char *table, const char *columns, struct db_args values,
                    tide_error *err) {
    return send_rows(db, &update_form, table, columns, values, err);
}
