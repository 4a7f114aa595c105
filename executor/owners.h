/* owners.h: the processes that hold runs, each under one lease. Journal thread only.
 *
 * An owner's id is never reused, so it is also the fencing number: a run records its owner, and a
 * result is taken only from that owner, in the transaction that writes it. */
#pragma once

#include "base/process.h"
#include "sql/db.h"

#define OWNER_BEAT_MS (2 * SECOND_MS)
#define OWNER_LEASE_MS (7 * SECOND_MS)
#define OWNER_SILENCE_MS (OWNER_LEASE_MS / 2) /* By then it has surely missed a beat. */

/* Only a daemon that is serving is given work. */
enum owner_state { OWNER_SERVING, OWNER_DRAINING, OWNER_OUT_OF_STEP };
extern const char *const owner_state_names[];

struct owner {
    int64_t id;
    char node[101];
    bool serves; /* It is a `serve` process, rather than a `run`. */
    struct process process;
    enum owner_state state;
    int64_t joined_ms, renewed_ms; /* By the database's clock. */
    /* The wall time that it believed then: less its host's monotonic time, and less that. */
    int64_t clock_offset_ms, clock_skew_ms;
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
size_t owners_count_nodes(const struct owners *owners, int64_t below_id); /* That take work. */
/* A daemon that lives on the same host as the process `self`, or NULL. */
const struct owner *owners_find_neighbour(const struct owners *owners, const struct process *self);
/* Whether one of them has provably ended, as seen from the process `self`. */
bool owners_any_gone(const struct owners *owners, const struct process *self);

/* How long everybody is given to renew, or 0. Silence from all of them marks no death but an outage
 * or, if it was brief and the caller has met no error, a wait for the journal's lock. Pure. */
int64_t owners_grace_ms(const struct owners *owners, int64_t db_now_ms, bool met_error);
/* How long until the next lease ends, unless it is renewed; at most a whole one. Pure. */
int64_t owners_next_expiry_ms(const struct owners *owners, int64_t db_now_ms);

/* These change the table only: load it again afterwards. */
bool owner_insert(struct db *db, const struct owner *owner, tide_error *err);
bool owner_renew(struct db *db, const struct owner *owner, tide_error *err);
bool owner_extend_all(struct db *db, int64_t db_now_ms, int64_t grace_ms, tide_error *err);
bool owner_delete(struct db *db, int64_t id, tide_error *err);
