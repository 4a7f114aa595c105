/* lease.h: the right to write a target table and its batches. One run has it at a time, on any
 * node, for as long as job_log shows that run as running. Blocking; one thread at a time. */
#pragma once

#include "executor/env.h"

/* Start with `{.env = env, .table = name}`. */
struct lease {
    const tide_env *env;
    const char *table;
    int64_t fence; /* 0 until it is held. Whoever takes it over counts this up. */
};

/* Sets `holder` to the run that has it afterwards, which is `run_id` if it was to be had. */
bool lease_take(struct lease *lease, int64_t run_id, int64_t *holder, tide_error *err);
void lease_drop(struct lease *lease);

/* db_transact, which fails as TIDE_CANCELLED if the lease has passed to another run. An operation
 * needs no lease: with a fence of 0, its transaction only takes its turn among the holder's. */
bool lease_transact(const struct lease *lease, db_work *work, void *arg, tide_error *err);
/* The same, even after a kill, so that the kill can be recorded. */
bool lease_transact_at_end(const struct lease *lease, db_work *work, void *arg, tide_error *err);
/* One statement in such a transaction, as db_exec. */
int64_t lease_exec(const struct lease *lease, const char *sql, struct db_args args,
                   tide_error *err);
