/* rows.h: how a driver fills a result. Private to sql/. */
#pragma once

#include "sql/db.h"

struct db_rows *rows_new(bool marks_nul); /* Whether a NUL in a cell becomes 0xFF. */
void rows_set_columns(struct db_rows *rows, size_t columns);
/* Adds the next cell, left to right and then down. `text` is NULL for NULL. */
bool rows_add(struct db_rows *rows, const char *text, size_t length, tide_error *err);
