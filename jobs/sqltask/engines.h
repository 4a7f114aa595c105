/* engines.h: asks a MySQL server whether all that a statement writes can be rolled back, through
 * views, triggers and routines. What the user may not see cannot be judged, and passes.
 * Any thread. */
#pragma once

#include "jobs/sqltask/token.h"

/* Remembers for a moment what was found to be safe. */
struct engine_cache *engine_cache_new(void);
void engine_cache_free(struct engine_cache *cache);

/* A refusal is TIDE_INVALID. */
bool engines_check(struct engine_cache *cache, struct db *db, const struct sql_tokens *tokens,
                   tide_error *err);
