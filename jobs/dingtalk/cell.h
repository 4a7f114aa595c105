/* cell.h: one cell of a raw row, whichever of the service's shapes it came in. Pure. */
#pragma once

#include <jansson.h>

#include "base/buf.h"
#include "base/zone.h"

/* A cell as it stands in its row. Everything is borrowed, and may be NULL. */
struct raw_cell {
    json_t *value;
    json_t *display;
    const char *field_type; /* In an AI table. */
};

enum cell_kind {
    CELL_BLANK,
    CELL_TEXT,    /* As it was typed. */
    CELL_NUMBER,  /* Held by the sheet as a double, which its format may show as a date. */
    CELL_INSTANT, /* An AI table's date; its texts are what a clock in the sync's zone shows. */
    CELL_LIST,    /* Several things, joined by commas. */
    CELL_ERROR,   /* A formula's. */
};

/* Start with `SCOPED(cell) cell = {0};`, and use it again and again. */
struct cell {
    enum cell_kind kind;
    const char *value;
    const char *shown;
    struct buf text; /* Holds them, if the raw cell does not. */
};
void cell_drop(struct cell *cell);

struct raw_cell raw_cell_at(const json_t *raw, size_t position);
size_t raw_width(const json_t *raw);
bool raw_cell_is_blank(struct raw_cell raw);
bool raw_row_is_blank(const json_t *raw); /* Cells of only blanks, or a record with no value. */

/* `zone` is needed only with a `field_type`. */
void cell_read(struct cell *cell, struct raw_cell raw, const struct zone *zone);

/* "A", "AB": a position from 0, as a sheet names it. */
struct letters {
    char text[16];
};
struct letters cell_letters(size_t position);
