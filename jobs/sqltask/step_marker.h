/* step_marker.h: the table tidemark_step_marker, which is in the database that a step changes.
 *
 * A marker is written in the transaction that it speaks of, so it cannot be wrong:
 *
 *     (none) --the step--------> committed --its compensation--> compensated
 *            --the step--------> empty      it matched no row, so there is nothing to undo
 *            --giving it up----> aborted    the key is taken, so the step can never commit */
#pragma once

#include "sql/db.h"

extern const char step_marker_table_sql[]; /* Creates it if it is absent. */

enum marker_state {
    MARKER_NONE,
    MARKER_COMMITTED,
    MARKER_EMPTY,
    MARKER_ABORTED,
    MARKER_COMPENSATED,
};
const char *marker_state_name(enum marker_state state);

struct marker_key {
    const char *token; /* The round's. */
    size_t step;       /* From 0. People and the table count from 1. */
};

struct marker {
    enum marker_state state;
    char reason[1024]; /* Why it was aborted. */
};

bool marker_read(struct db *db, struct marker_key key, struct marker *marker, tide_error *err);
/* TIDE_CONFLICT if there is one. It waits for a transaction that is writing one. */
bool marker_insert(struct db *db, struct marker_key key, const char *task_id,
                   const struct marker *marker, tide_error *err);
/* Returns 1 if it said "committed" and now says `state`, 0 if it did not, or -1. */
int64_t marker_amend(struct db *db, struct marker_key key, enum marker_state state,
                     tide_error *err);
bool markers_delete(struct db *db, struct db_args tokens, tide_error *err);
