/* sheet.h: rows of text, as a spreadsheet saves them. Pure.
 *
 * The delimiter and the header are found, not assumed, and there may be titles above the header.
 * No error quotes a cell, since a cell may be a key. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/error.h"

enum { SHEET_COLUMN_LIMIT = 8 };

struct sheet_column {
    const char *name;
    /* What a header may call it, best first, with blanks between. They are in lower case and have
     * no blanks, `_` or `-`, which a header may add. */
    const char *titles;
};

struct sheet {
    const char *text;                   /* Borrowed. UTF-8, with no BOM. */
    const struct sheet_column *columns; /* Ends with {0}. A header is a row that has the first. */
    char delimiter;
    size_t header_line;                /* 0 if there is no header. */
    json_t *titles;                    /* The header's cells; or NULL. */
    size_t places[SHEET_COLUMN_LIMIT]; /* Of each column, from 1; 0 if it is absent. */
};

/* Start with `text` and `columns`, in a `SCOPED(sheet)`. */
bool sheet_open(struct sheet *sheet, tide_error *err);
void sheet_drop(struct sheet *sheet);

struct sheet_row {
    size_t line;   /* On which it starts, from 1. */
    json_t *cells; /* Texts with no blanks at either end, up to the last that is not empty. */
};

/* Visits each row under the header, but for blank rows and repeats of the header. */
typedef void sheet_visitor(const struct sheet_row *row, void *arg);
bool sheet_each_row(const struct sheet *sheet, sheet_visitor *visit, void *arg, tide_error *err);
/* "" if the sheet or the row lacks that one of `columns`. */
const char *sheet_cell(const struct sheet *sheet, const struct sheet_row *row, size_t column);

/* A copy of `cell`, to free, without what marks it as text: ="123", '123 or `123. */
char *sheet_unmarked(const char *cell);
/* The same, also without the .0 that a cell formatted as a number gains. */
char *sheet_digits(const char *cell);
bool sheet_is_scientific(const char *cell); /* 3.31652E+18 */
