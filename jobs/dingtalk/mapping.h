/* mapping.h: from the raw rows of one sheet to the values of a sync's columns. Pure; one thread at
 * a time.
 *
 *     for each row, in order:
 *         if (mapping_classify(mapping, row_no, raw) == ROW_DATA)
 *             values = mapping_convert(mapping, raw, &bad);
 *     mapping_check(mapping, err);
 *
 * A raw row is as source.h gives it, or that written out and read again. It does not matter whether
 * a number came as a JSON number or as text, as long as its digits are the service's own. */
#pragma once

#include "base/json.h"
#include "sql/db.h"

struct sync;
struct column;
struct mapping;

struct mapping *mapping_new(const struct sync *sync); /* For one pass over one sheet. */
void mapping_free(struct mapping *mapping);           /* Accepts NULL. */
DEFINE_DROP(mapping, mapping_free)

enum row_kind {
    ROW_FRAME, /* A title, a note, the header, the header again, or a row that looks blank. */
    ROW_DATA,
};

/* Give it every row, frame rows too. It cannot fail, so that a sheet which does not fit can still
 * be stored and replayed: without a usable header, every row is a frame row. */
enum row_kind mapping_classify(struct mapping *mapping, int64_t row_no, const json_t *raw);

/* The first cell of a row that cannot be loaded. Valid UTF-8, shortened to fit. */
struct bad_cell {
    const char *column; /* The mapped column's name. */
    char value[256];    /* As the sheet shows it. */
    char reason[512];   /* For the sheet's author: which cell, and what to change. */
};

/* Converts the data row that was classified last. Returns a value for each of the sync's columns,
 * in their order and valid until the next call; or NULL, with `bad` filled. A value is DB_NULL,
 * DB_INT (integer, boolean) or DB_TEXT, and equal values have equal text: `1234.5`, `2026-03-05`,
 * `09:07:00`, `2026-03-05 09:07:00`. A key is never NULL.
 *
 * A pass that converts at all converts every data row, since `fill_down` remembers them. */
const struct db_value *mapping_convert(struct mapping *mapping, const json_t *raw,
                                       struct bad_cell *bad);

/* After the last row. A failure, TIDE_INVALID, is a SCHEMA_MISMATCH. A sheet with no rows fits. */
bool mapping_check(const struct mapping *mapping, tide_error *err);
/* After the last row of a pass that converted: a new array of sentences, which name no sheet. */
json_t *mapping_warnings(const struct mapping *mapping);

/* Such as "VARCHAR(255)", without NOT NULL. Whatever mapping_convert gives fits it exactly. */
struct sql_type {
    char text[32];
};
struct sql_type mapping_sql_type(const struct column *column, enum db_dialect dialect);
