/* chain.h: jobs that start `after` others, or as their `children`. */
#pragma once

#include "executor/turn.h"
#include "scheduler/job_store.h"

bool chain_follows(const struct job *follower, const char *parent); /* Pure. */

/* Notes that a job which `follower` is after has succeeded. If all of them now have, for that run's
 * day, starts the follower with the same due time, once. Journal thread only. */
bool chain_advance(const struct job *follower, const struct run *succeeded, struct turn *turn,
                   tide_error *err);

/* Which job leads to which, by `after` and by `children`. Pure. */
json_t *chain_new(void);
void chain_add(json_t *graph, const struct job *job); /* In place of what it had for that name. */
void chain_add_row(json_t *graph, const struct job_row *row);
bool chain_has(const json_t *graph, const char *name);
/* Refuses a job named by `name` that is not in the graph, a way from `name` back to itself, and
 * another job with its `executor` and `xxl_id`. */
bool chain_check(const json_t *graph, const char *name, tide_error *err);
