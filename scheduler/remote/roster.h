/* roster.h: the table `xxl_executor`, and which executors a group has. Blocking; any thread.
 *
 * A group's addresses are the file's, if it gives any; else those fixed by an import; else those
 * that have registered lately. */
#pragma once

#include "executor/xxl/config.h"
#include "sql/db.h"

/* Executors register every 30 s, and are dropped after missing three. */
#define ROSTER_BEAT_MS (30 * SECOND_MS)
#define ROSTER_EXPIRY_MS (3 * ROSTER_BEAT_MS)

extern const char *const roster_migrations[];

/* A new array of the group's addresses, in routing order. */
json_t *roster_addresses(struct db *db, const struct xxl_config *config, const char *group,
                         int64_t now_ms, tide_error *err);
/* A new array of {"group", "address", "source", "in_use", "seen_at"}, the file's included. */
json_t *roster_describe(struct db *db, const tide_env *env, tide_error *err);

/* These belong in a transaction. */
bool roster_register(struct db *db, const char *group, const char *address, int64_t now_ms,
                     tide_error *err);
bool roster_remove(struct db *db, const char *group, const char *address, tide_error *err);
/* Replaces the group's fixed addresses with an array of them, which may be empty. */
bool roster_fix(struct db *db, const char *group, const json_t *addresses, tide_error *err);
