/* order_sql.h: the parts of the SQL order store, for each other only. order_sql.c writes the order
 * tables, gap_sql.c compares them, debt_sql.c has the debts, and verdict_sql.c the verdicts, the
 * waivers and the bills. */
#pragma once

#include "jobs/taobao/order_store.h"
#include "sql/bulk.h"

#define INCREMENT_TABLE "tradesold_taobao_increment"
#define FULL_TABLE "tradesold_taobao"

struct sql_store {
    struct order_store interface;
    const tide_env *env;
};

static inline const tide_env *sql_store_env(struct order_store *store) {
    return CONTAINER_OF(store, struct sql_store, interface)->env;
}

/* `before`, a parenthesised list with a place for each of `values`, then `after`. */
static inline char *sql_with_list(const char *before, const struct db_batch *values,
                                  const char *after) {
    FREED char *places = db_placeholders(values->count);
    return mem_format("%s (%s) %s", before, places, after);
}

/* A version that was just written to the increment table. */
struct owing {
    const struct order *order;
    bool was_listed; /* An earlier version was there. */
};

/* These two run in the transaction that writes the orders. */
bool debts_incur(struct db *db, const char *seller_id, const struct owing *owing, size_t count,
                 int64_t now_ms, tide_error *err);
bool debts_clear(struct db *db, const struct fetched *results, size_t count, tide_error *err);

bool debts_park(struct order_store *store, const struct parking *parking, bool *newly,
                tide_error *err);
int64_t debts_due(struct order_store *store, tide_texts seller_ids, struct debt *debts,
                  size_t capacity, tide_error *err);
bool debts_backlog(struct order_store *store, const char *seller_id, struct backlog *backlog,
                   tide_error *err);
bool debts_owed_for_day(struct order_store *store, int64_t midnight_ms, int64_t *debts,
                        tide_error *err);
json_t *debts_parked(struct order_store *store, struct parked_query query, tide_error *err);
/* From the columns tid, seller_id, status, created, modified, refresh and failures. */
struct debt debt_from_row(const struct db_rows *row);
/* The same for every row. Frees `rows`; returns how many, or -1 if it is NULL. */
int64_t debts_from_rows(struct db_rows *rows, struct debt *debts);

/* Each of these fills in its part of the interface. */
void gap_sql_install(struct order_store *store);
void id_sql_install(struct order_store *store);
void verdict_sql_install(struct order_store *store);
