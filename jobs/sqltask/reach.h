/* reach.h: the tables that MySQL text may write to, and the routines that it may call. Pure.
 * It errs towards too many: every table of a join counts, and so does every name before a "(". */
#pragma once

#include "jobs/sqltask/token.h"

enum { WRITES_INSERT = 1, WRITES_UPDATE = 2, WRITES_DELETE = 4 };

struct reached {
    char *schema; /* NULL if it is not named. */
    char *name;
    unsigned writes; /* 0 for a routine. */
};

/* Start with `SCOPED(reach) reach = {0};`. */
struct reach {
    struct reached *all;
    size_t count;
};

/* Of a statement, or of the body of a trigger or a routine. */
void reach_add_statements(struct reach *reach, const struct sql_tokens *tokens);
/* Of a view's SELECT, when the view is written to. */
void reach_add_view(struct reach *reach, const struct sql_tokens *tokens, unsigned writes);
void reach_drop(struct reach *reach);
