#include <time.h>

#include "test/unit/sql/fixture.h"

struct call {
    struct db_pool *pool;
    struct cancel cancel;
    struct db *db;
    const char *sql;
    struct task task;
};

static bool run_call(void *arg, tide_error *err) {
    struct call *call = arg;
    return try_run(call->db, call->sql, err);
}

static void start_call(struct call *call, struct db_pool *pool, const char *sql) {
    *call = (struct call){.pool = pool, .sql = sql};
    cancel_init(&call->cancel);
    call->db = acquire(pool, &call->cancel);
    task_start(&call->task, run_call, call);
}

static void cancel_call(struct call *call) {
    assert_cancel_ends(&call->task, &call->cancel);
    db_release(call->db);
    cancel_destroy(&call->cancel);
    SCOPED(db) *next = acquire(call->pool, NULL);
    assert_int_equal(number(next, "SELECT 7"), 7);
}

static void wait_until_server_runs(struct db *db, const char *sql) {
    FREED char *is_running = mem_format("SELECT COUNT(*) FROM information_schema.processlist "
                                        "WHERE db = DATABASE() AND info = '%s' "
                                        "AND command = 'Execute'",
                                        sql);
    wait_until_true(db, is_running);
}

DB_TEST(cancel_ends_a_wait_for_a_lock_of_this_pool_or_another) {
    const char *sql = "UPDATE counter SET n = 1";
    create_counters(f->db);
    SCOPED(db_pool) *other = open_pool(f->url, 1);
    struct db_pool *pools[] = {f->pool, other};
    assert_succeeds(db_begin(f->db, &err) && try_run(f->db, sql, &err));
    for (size_t i = 0; i < COUNT_OF(pools); i++) {
        struct call call;
        start_call(&call, pools[i], sql);
        task_wait_until_asleep(&call.task);
        if (db_pool_dialect(f->pool) == DB_MYSQL)
            wait_until_server_runs(f->db, sql);
        cancel_call(&call);
    }
}

MYSQL_TEST(cancel_ends_a_slow_query) {
    struct call call;
    start_call(&call, f->pool, "SELECT SLEEP(20)");
    wait_until_server_runs(f->db, call.sql);
    cancel_call(&call);
}

static int64_t cpu_ms_of(pthread_t thread) {
    clockid_t clock = 0;
    struct timespec used;
    assert_int_equal(pthread_getcpuclockid(thread, &clock), 0);
    assert_int_equal(clock_gettime(clock, &used), 0);
    return used.tv_sec * SECOND_MS + used.tv_nsec / 1000000;
}

SQLITE_TEST(cancel_ends_an_endless_query) {
    struct call call;
    start_call(&call, f->pool,
               "WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up) "
               "SELECT MAX(n) FROM up");
    for (int64_t deadline = sync_deadline(PATIENCE_MS); cpu_ms_of(call.task.thread) < 20;)
        pause_before(deadline, "the query to start");
    cancel_call(&call);
}

DB_TEST(a_cancelled_transaction_does_not_commit_and_frees_its_locks) {
    create_counters(f->db);
    struct cancel cancel;
    cancel_init(&cancel);
    struct db *db = acquire(f->pool, &cancel);
    assert_succeeds(db_begin(db, &err) && try_run(db, "UPDATE counter SET n = 5", &err));
    cancel_raise(&cancel);
    assert_fails_as(db_commit(db, &err), TIDE_CANCELLED, "cancelled");
    db_release(db);
    assert_fails_as(db_acquire(f->pool, &cancel, &err), TIDE_CANCELLED, "cancelled");
    cancel_destroy(&cancel);
    assert_int_equal(run(f->db, "UPDATE counter SET n = 1 WHERE n = 0"), 2);
}

static bool acquire_for_call(void *arg, tide_error *err) {
    struct call *call = arg;
    return (call->db = db_acquire(call->pool, &call->cancel, err)) != NULL;
}

DB_TEST(cancel_ends_a_wait_for_a_connection) {
    SCOPED(db_pool) *pool = open_pool(f->url, 1);
    SCOPED(db) *only = acquire(pool, NULL);
    struct call call = {.pool = pool};
    cancel_init(&call.cancel);
    task_start(&call.task, acquire_for_call, &call);
    task_wait_until_asleep(&call.task);
    assert_cancel_ends(&call.task, &call.cancel);
    assert_int_equal(number(only, "SELECT 7"), 7);
    cancel_destroy(&call.cancel);
}
