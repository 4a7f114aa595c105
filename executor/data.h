/* data.h: short ways to the data database, for built-in modules. Any thread. */
#pragma once

#include "executor/env.h"

/* db_transact for work that looks for a row and inserts it if it is absent. On MySQL two such
 * transactions can both find nothing; the loser is run again, and then finds the winner's row. */
static inline bool data_transact(const tide_env *env, db_work *work, void *arg, tide_error *err) {
    for (int tries_left = 5;; tries_left--) {
        if (db_transact(env_data(env), env_cancel(env), work, arg, err))
            return true;
        if (err->code != TIDE_CONFLICT || tries_left == 1)
            return false;
    }
}

static inline struct db *data_connection(const tide_env *env, tide_error *err) {
    return db_acquire(env_data(env), env_cancel(env), err);
}

/* One statement by itself: db_exec and db_query, on a connection held no longer than that. */
static inline int64_t data_exec(const tide_env *env, const char *sql, struct db_args args,
                                tide_error *err) {
    SCOPED(db) *db = data_connection(env, err);
    return db ? db_exec(db, sql, args, err) : -1;
}

static inline struct db_rows *data_query(const tide_env *env, const char *sql, struct db_args args,
                                         tide_error *err) {
    SCOPED(db) *db = data_connection(env, err);
    return db ? db_query(db, sql, args, err) : NULL;
}
