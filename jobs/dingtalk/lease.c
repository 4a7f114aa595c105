#include "jobs/dingtalk/lease.h"

#include "executor/data.h"

static bool create_row(const struct lease *lease, tide_error *err) {
    return data_exec(lease->env,
                     "INSERT INTO sync_targets (target_table, held_by, fence) VALUES (?, 0, 0)",
                     DB_ARGS(db_text(lease->table)), err) >= 0 ||
           err->code == TIDE_CONFLICT;
}

/* Leaves the fence at 0 and `holder` at 0 if it lost a race. */
static bool try_to_take(struct lease *lease, int64_t run_id, int64_t *holder, tide_error *err) {
    SCOPED(db_rows) *row =
        data_query(lease->env, "SELECT held_by, fence FROM sync_targets WHERE target_table = ?",
                   DB_ARGS(db_text(lease->table)), err);
    if (!row || !db_next(row))
        return row && create_row(lease, err);
    int64_t held_by = db_get_int(row, 0);
    int64_t fence = db_get_int(row, 1);
    bool is_held = false;
    if (held_by && held_by != run_id && !env_run_is_active(lease->env, held_by, &is_held, err))
        return false;
    if (is_held) {
        *holder = held_by;
        return true;
    }
    if (!env_confirm_lease(lease->env, err))
        return false;
    int64_t taken = data_exec(
        lease->env,
        "UPDATE sync_targets SET held_by = ?, fence = ? WHERE target_table = ? AND fence = ?",
        DB_ARGS(db_int(run_id), db_int(fence + 1), db_text(lease->table), db_int(fence)), err);
    if (taken > 0) {
        lease->fence = fence + 1;
        *holder = run_id;
    }
    return taken >= 0;
}

bool lease_take(struct lease *lease, int64_t run_id, int64_t *holder, tide_error *err) {
    for (*holder = lease->fence ? run_id : 0; *holder == 0;)
        if (!try_to_take(lease, run_id, holder, err))
            return false;
    return true;
}

/* Only a courtesy: the lease ends with its run in any case. */
void lease_drop(struct lease *lease) {
    tide_error ignored;
    SCOPED(db) *db = lease->fence ? data_connection(lease->env, &ignored) : NULL;
    if (db)
        db_exec(db, "UPDATE sync_targets SET held_by = 0 WHERE target_table = ? AND fence = ?",
                DB_ARGS(db_text(lease->table), db_int(lease->fence)), &ignored);
}

struct fenced {
    const struct lease *lease;
    db_work *work;
    void *arg;
};

static bool work_behind_fence(struct db *db, void *arg, tide_error *err) {
    const struct fenced *fenced = arg;
    int64_t fence = 0;
    if (!db_query_int(db, "SELECT fence FROM sync_targets WHERE target_table = ? {for_update}",
                      DB_ARGS(db_text(fenced->lease->table)), &fence, err))
        return false;
    if (fenced->lease->fence && fence != fenced->lease->fence)
        return tide_fail(err, TIDE_CANCELLED, "another run has taken %s over",
                         fenced->lease->table);
    return fenced->work(db, fenced->arg, err);
}

bool lease_transact(const struct lease *lease, db_work *work, void *arg, tide_error *err) {
    return (!lease->fence || env_confirm_lease(lease->env, err)) &&
           db_transact(env_data(lease->env), env_cancel(lease->env), work_behind_fence,
                       &(struct fenced){lease, work, arg}, err);
}

bool lease_transact_at_end(const struct lease *lease, db_work *work, void *arg, tide_error *err) {
    return db_transact(env_data(lease->env), NULL, work_behind_fence,
                       &(struct fenced){lease, work, arg}, err);
}

struct statement_call {
    const char *sql;
    struct db_args args;
    int64_t matched;
};

static bool execute(struct db *db, void *arg, tide_error *err) {
    struct statement_call *call = arg;
    call->matched = db_exec(db, call->sql, call->args, err);
    return call->matched >= 0;
}

int64_t lease_exec(const struct lease *lease, const char *sql, struct db_args args,
                   tide_error *err) {
    struct statement_call call = {sql, args, 0};
    return lease_transact(lease, execute, &call, err) ? call.matched : -1;
}
