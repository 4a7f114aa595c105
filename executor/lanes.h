/* lanes.h: the queued and running runs, a lane for each job, oldest first.
 *
 * The queue itself is the rows of job_log; this is a cache of them. Journal thread only. */
#pragma once

#include "executor/run.h"

struct lane {
    char *key;
    struct run *runs;   /* Never empty. */
    struct run *active; /* One that is running, if any. Only shards of one run do so together. */
    size_t count;
    UT_hash_handle hh;
};

struct lanes {
    struct lane *by_key;
    struct run *by_id;
};

void lanes_add(struct lanes *lanes, struct run *run);    /* Takes over `run`. */
void lanes_remove(struct lanes *lanes, struct run *run); /* Hands it back. */
void lanes_clear(struct lanes *lanes);                   /* Frees every run. */
/* Call it after changing the status of a run that stays in its lane. */
void lanes_note_status(struct run *run);

struct run *lanes_find_run(const struct lanes *lanes, int64_t id);             /* Or NULL. */
struct lane *lanes_find(const struct lanes *lanes, const char *job);           /* Or NULL. */
struct lane *lanes_find_for(const struct lanes *lanes, const struct run *run); /* Or NULL. */

/* The live shards of a run stand together in its lane. Most runs are their own only shard. */
struct run *lane_first_shard(struct run *run);      /* NULL for NULL. */
struct run *lane_next_shard(const struct run *run); /* Or NULL. */

/* What happens to a run that arrives while its job has others. Pure. */

enum block { BLOCK_SERIAL, BLOCK_DISCARD_LATER, BLOCK_COVER_EARLY };
extern const char *const block_names[];

struct lane_rules {
    enum block block;
    bool coalesce;
    int64_t queue_limit;
};

enum { LANE_QUEUE_LIMIT = 1000 }; /* The default. */

struct admission {
    enum { ADMIT, ADMIT_AND_COVER, REFUSE_BUSY, REFUSE_COALESCED, REFUSE_FULL } verdict;
    const struct run *because_of;
};

/* `lane` may be NULL. */
struct admission lane_admit(const struct lane *lane, const struct run *arriving,
                            const struct lane_rules *rules);
