/* owners.h: the processes that hold runs, each under one lease. Journal thread only.
 *
 * An owner's id is never reused, so it is also the fencing number: a run records its owner, and a
 * result is taken only from that owner, in the transaction that writes it. */
#pragma once

#include "base/process.h"
#include "sql/db.h"

/* A survivor looks at each of its own beats, so it takes over within their sum: 9 s. */
#define OWNER_BEAT_MS (2 * SECOND_MS)
#define OWNER_LEASE_MS (7 * SECOND_MS)
#define OWNER_SILENCE_MS (OWNER_LEASE_MS / 2) /* By then it has surely missed a beat. */

struct owner {
    int64_t id;
    char node[101];
    bool serves; /* It is a `serve` process, rather than a `run`. */
    struct process process;
    int64_t renewed_ms; /* By the database's clock. */
    int64_t
        clock_offset_ms; /* The wall time that it believed then, less its host's monotonic time. */
};

struct owners {
    struct owner *all;
    size_t count;
};

void owners_drop(struct owners *owners);
bool owners_load(struct owners *owners, struct db *db, tide_error *err);

const struct owner *owners_find(const struct owners *owners, int64_t id); /* Or NULL. */
const struct owner *owners_find_process(const struct owners *owners, const struct process *process);
bool owners_any_serves(const struct owners *owners);
size_t owners_count_nodes(const struct owners *owners, int64_t below_id); /* Those that serve. */
/* A daemon that lives on the same host as the process `self`, or NULL. */
const struct owner *owners_find_neighbour(const struct owners *owners, const struct process *self);
/* Whether one of them has provably ended, as seen from the process `self`. */
bool owners_any_gone(const struct owners *owners, const struct process *self);

/* Whether nobody has renewed lately, which is the mark of an outage rather than of a death. Pure.
 */
bool owners_were_cut_off(const struct owners *owners, int64_t db_now_ms);

/* These change the table only: load it again afterwards. */
bool owner_insert(struct db *db, const struct owner *owner, tide_error *err);
bool owner_renew(struct db *db, const struct owner *owner, tide_error *err);
bool owner_renew_all(struct db *db, int64_t db_now_ms, tide_error *err);
bool owner_delete(struct db *db, int64_t id, tide_error *err);
