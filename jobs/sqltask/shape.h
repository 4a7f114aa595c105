/* shape.h: what the tokens of a statement say about it. Pure. The database does the parsing: this
 * only has to be right about text that the database would accept. */
#pragma once

#include "jobs/sqltask/token.h"

/* TIDE_INVALID unless it is one INSERT, UPDATE, DELETE or REPLACE that touches no file. */
bool shape_check(const struct sql_tokens *tokens, enum db_dialect dialect, tide_error *err);
bool shape_check_files(const struct sql_tokens *tokens, enum db_dialect dialect, tide_error *err);

/* Whether a duplicate key can only mean that its one row is there. */
bool shape_is_single_insert(const struct sql_tokens *tokens);

/* What a placeholder's value is used for. */
enum shape_place {
    PLACE_OTHER,
    PLACE_STORED,     /* SET a = ?, VALUES (?) */
    PLACE_COMPARED,   /* WHERE a = ? */
    PLACE_LISTED,     /* a IN (?), a BETWEEN ? AND ? */
    PLACE_ARITHMETIC, /* a + ? */
};
/* One for each placeholder. The caller frees them. */
enum shape_place *shape_places(const struct sql_tokens *tokens, size_t *count);
