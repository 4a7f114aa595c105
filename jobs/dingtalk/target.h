/* target.h: a sync's table and its view, kept in step with the mapping. Blocking.
 *
 * No change loses a value of an earlier batch. One that would is refused as TIDE_INVALID, and so is
 * a table of that name that is not a target. */
#pragma once

#include "base/buf.h"
#include "jobs/dingtalk/batch.h"
#include "jobs/dingtalk/config.h"
#include "jobs/dingtalk/lease.h"

/* Creates them if there is no such table, and then sets `created`: no batch has rows in it. */
bool target_create(const struct lease *lease, const struct sync *sync, bool *created,
                   tide_error *err);
/* Adds columns, widens types and moves the key, as the mapping now needs. */
bool target_align(const struct lease *lease, const struct sync *sync, tide_error *err);
/* Deletes the batch's rows and notes that it has none. The view must not be showing it. */
bool target_remove_rows(const struct lease *lease, struct batch *batch, tide_error *err);

/* A new object: for each column of the table's latest mapping, {"name", "type", "key", ...}. */
json_t *target_columns(struct db *db, const char *table, tide_error *err);
/* Appends ", `name`" for each of the sync's columns. The configuration lets no name hold a `. */
void target_list_columns(struct buf *sql, const struct sync *sync, bool keys_alone);
