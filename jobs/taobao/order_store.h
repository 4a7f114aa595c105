/* order_store.h: where orders are kept. Nothing else in the module knows how.
 *
 * Any thread. Each call is all or nothing, and safe to repeat. TIDE_FAILED means that the store
 * refused these particular orders; any other code, that it is away or busy. */
#pragma once

#include "executor/tidemark.h"
#include "jobs/taobao/order.h"

enum { STORE_BATCH_LIMIT = 512 }; /* Orders in one call. */

/* A fullinfo call that is owed, for one version of an order. */
struct debt {
    char tid[ID_SIZE];
    char seller_id[ID_SIZE];
    char status[STATUS_SIZE];
    int64_t created_ms, modified_ms;
    bool refresh;     /* An earlier version has been fetched. */
    int64_t failures; /* How often it has been parked. */
};

/* What fullinfo returned for a debt. */
struct fetched {
    const struct debt *debt;
    struct order order;
};

/* Sets an order aside, so that it holds up nothing else. */
struct parking {
    const struct debt *debt;
    const char *error;
    const char *raw;  /* The listed text, if that is what could not be stored. */
    int64_t retry_ms; /* NEVER_MS if there is no id to try again with. */
};

struct backlog {
    int64_t debts; /* Not counting the parked. */
    int64_t parked;
};

struct parked_query {
    const char *seller_id; /* Optional. */
    const char *after;     /* A tid; optional. */
    int64_t limit;
};

struct order_store {
    /* Upserts sound orders into the increment table, together with a debt for each that is new or
     * changed. Returns the number of those, or -1. */
    int64_t (*put_listed)(struct order_store *store, const char *seller_id,
                          const struct order *orders, size_t count, tide_error *err);
    /* Upserts into both tables and the snapshots. Clears each debt that is still the one fetched
     * for, if the reply is at least as new. */
    bool (*put_fetched)(struct order_store *store, const struct fetched *results, size_t count,
                        tide_error *err);
    /* `newly` is false if the order was parked already, or no longer needs to be. */
    bool (*park)(struct order_store *store, const struct parking *parking, bool *newly,
                 tide_error *err);

    /* The debts of these shops that are due: orders never fetched first, then oldest first. Fills
     * at most `capacity` and returns how many, or -1. */
    int64_t (*due_debts)(struct order_store *store, tide_texts seller_ids, struct debt *debts,
                         size_t capacity, tide_error *err);
    bool (*backlog)(struct order_store *store, const char *seller_id, struct backlog *backlog,
                    tide_error *err);
    /* A new array, by tid, of {tid, seller_id, parked_at, retry_at, failures, error, raw}. */
    json_t *(*parked)(struct order_store *store, struct parked_query query, tide_error *err);

    /* Deletes some of the snapshots taken before then. Returns how many, or -1. */
    int64_t (*prune_snapshots)(struct order_store *store, int64_t before_ms, tide_error *err);
    void (*close)(struct order_store *store);
};

/* The store that the configuration names. It lives no longer than `env`. */
struct order_store *order_store_open(const tide_env *env);

static inline void order_store_drop(struct order_store **store) {
    (*store)->close(*store);
}
