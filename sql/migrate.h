/* migrate.h: embedded migrations, numbered per module, applied under a lock, safe to interrupt. */
#pragma once

#include "sql/db.h"

enum migrate_mode {
    MIGRATE_CREATE_ONLY, /* Create the module's tables if it has none; refuse older ones. */
    MIGRATE_UPGRADE,
};

/* `steps` is the module's whole history, one statement each, ending with NULL; its version is the
 * number applied. A released step is never edited. A schema that is newer than `steps`, or older
 * and not to be upgraded, is TIDE_CONFLICT. A current one is neither locked nor written to.
 *
 * A step creates or drops one table or index, adds or drops columns, or changes rows. Do not
 * rename: on MySQL a rename that was interrupted cannot be told from a mistake. */
bool migrate(struct db_pool *pool, const char *module, const char *const *steps,
             enum migrate_mode mode, tide_error *err);
