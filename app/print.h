/* print.h: replies on standard output. Text from elsewhere is escaped, so it cannot drive the
 * terminal. A failed write is noticed once, by print_finish. Main thread only. */
#pragma once

#include <jansson.h>

#include "base/error.h"

/* `columns` is as in tide_operation. As text, the reply's `warnings` go to standard error. */
void print_reply(json_t *reply, const char *columns, bool as_json);
void print_warnings(const json_t *reply);
/* `rows` is an array of arrays of strings. */
void print_grid(const json_t *rows);
void print_error(const tide_error *err, bool as_json);
bool print_finish(tide_error *err);
