/* import_store.h: the table `xxl_import`: what imports last said of each job and group, by which
 * the next tells xxl-job's changes from an operator's. Blocking; writes belong inside a turn. */
#pragma once

#include <jansson.h>

#include "sql/db.h"

#define IMPORT_JOB "job"
#define IMPORT_GROUP "group"

extern const char *const import_migrations[];

/* A new object: name -> record, for one of the two kinds. */
json_t *import_store_load(struct db *db, const char *kind, tide_error *err);
/* Stores each member of `records` under its name, unless `loaded` has it so already. */
bool import_store_save(struct db *db, const char *kind, json_t *records, const json_t *loaded,
                       tide_error *err);
