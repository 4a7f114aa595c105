/* definition.h: a job's definition in the one form in which two can be compared. Pure.
 *
 * Definitions are stored as they were typed, so `"60"` and 60, or a default and no value at all,
 * may mean the same. A normal one has its fields in order, each of its own type, and no default. */
#pragma once

#include "scheduler/job_store.h"

/* A new object. An error starts with the field's name. */
json_t *definition_normal(json_t *typed, tide_error *err);
/* The same for a stored job, with a `zone` if it was saved under another than the configured one.
 * One that cannot be read, as after an edit by hand, comes as it is. */
json_t *definition_of_row(const struct job_row *row, const struct zone *configured);

/* Whether two definitions, which may be NULL, agree on a field, or both lack it. */
bool definitions_agree(const json_t *a, const json_t *b, const char *key);
bool definition_is_paused(const json_t *normal);
/* Gives `to` the value that `from` has for a field, or its absence. */
void definition_copy(json_t *to, const json_t *from, const char *key);
