#include "test/unit/sql/fixture.h"

#define ADD_TO_FIRST "UPDATE counter SET n = n + 1 WHERE id = 1"
#define ADD_TO_SECOND "UPDATE counter SET n = n + 1 WHERE id = 2"
#define TOTAL "SELECT SUM(n) FROM counter"

DB_TEST(only_a_commit_makes_changes_visible) {
    create_counters(f->db);
    struct db *db = acquire(f->pool, NULL);
    assert_succeeds(db_begin(db, &err) && try_run(db, ADD_TO_FIRST, &err));
    assert_int_equal(number(f->db, TOTAL), 0);
    assert_succeeds(db_commit(db, &err));
    assert_int_equal(number(f->db, TOTAL), 1);
    assert_succeeds(db_begin(db, &err) && try_run(db, ADD_TO_FIRST, &err));
    db_release(db);
    run(f->db, ADD_TO_FIRST);
    assert_int_equal(number(f->db, TOTAL), 2);
}

DB_TEST(nothing_runs_or_commits_after_a_failure) {
    create_counters(f->db);
    assert_succeeds(db_begin(f->db, &err) && try_run(f->db, ADD_TO_FIRST, &err));
    assert_false(db_is_spoiled(f->db));
    assert_refused(try_run(f->db, "INSERT INTO counter VALUES (1, 0)", &err), "database");
    assert_true(db_is_spoiled(f->db));
    assert_fails_as(try_run(f->db, ADD_TO_SECOND, &err), TIDE_CONFLICT, "already failed");
    assert_fails_as(db_commit(f->db, &err), TIDE_CONFLICT, "already failed");
    assert_int_equal(number(f->db, TOTAL), 0);
}

DB_TEST(transactions_do_not_nest) {
    assert_refused(db_commit(f->db, &err), "no transaction is open");
    assert_succeeds(db_tidy(f->db, &err) && db_begin(f->db, &err));
    assert_refused(db_begin(f->db, &err), "a transaction is open");
    assert_refused(db_tidy(f->db, &err), "a transaction is open");
}

static bool add_then_fail(struct db *db, void *tries, tide_error *err) {
    ++*(int *)tries;
    return try_run(db, ADD_TO_FIRST, err) && tide_fail(err, TIDE_UNAVAILABLE, "a peer is away");
}

DB_TEST(work_that_fails_by_itself_is_undone_and_not_run_again) {
    create_counters(f->db);
    int tries = 0;
    assert_refused(db_transact(f->pool, NULL, add_then_fail, &tries, &err), "a peer is away");
    assert_int_equal(tries, 1);
    assert_int_equal(number(f->db, TOTAL), 0);
}

enum { WRITERS = 10, WRITES_EACH = 10 }; /* More writers than connections. */

static bool read_then_write(struct db *db, UNUSED void *arg, tide_error *err) {
    int64_t n = 0;
    return db_query_int(db, "SELECT n FROM counter WHERE id = 1 {for_update}", DB_NO_ARGS, &n,
                        err) &&
           db_exec(db, "UPDATE counter SET n = ? WHERE id = 1", DB_ARGS(db_int(n + 1)), err) == 1;
}

static bool write_repeatedly(void *pool, tide_error *err) {
    for (int i = 0; i < WRITES_EACH; i++)
        if (!db_transact(pool, NULL, read_then_write, NULL, err))
            return false;
    return true;
}

DB_TEST(writers_in_two_pools_lose_no_update) {
    create_counters(f->db);
    SCOPED(db_pool) *other = open_pool(f->url, 2);
    struct task tasks[WRITERS];
    for (int i = 0; i < WRITERS; i++)
        task_start(&tasks[i], write_repeatedly, i % 2 ? other : f->pool);
    for (int i = 0; i < WRITERS; i++)
        assert_succeeds(task_finish(&tasks[i], &err));
    SCOPED(db) *db = acquire(other, NULL);
    assert_int_equal(number(db, TOTAL), WRITERS * WRITES_EACH);
}

static bool add_to_first(void *db, tide_error *err) {
    return try_run(db, ADD_TO_FIRST, err);
}

DB_TEST(a_lock_wait_runs_out) {
    create_counters(f->db);
    SCOPED(db_pool) *other = open_pool(f->url, 1);
    SCOPED(db) *waiter = acquire(other, NULL);
    assert_succeeds(db_begin(f->db, &err) && try_run(f->db, ADD_TO_FIRST, &err));
    struct task task;
    task_start(&task, add_to_first, waiter);
    for (int64_t deadline = sync_deadline(PATIENCE_MS); !task.finished;) {
        run(f->db, TOTAL); /* So that the server does not take the holder for frozen. */
        pause_before(deadline, "the lock wait to end");
    }
    assert_fails_as(task_finish(&task, &err), TIDE_BUSY, db_pool_name(other));
}

struct crossing {
    struct db_pool *pool;
    const char *first, *second;
    pthread_barrier_t *both_hold_a_lock;
    int tries;
};

static bool lock_in_order(struct db *db, void *arg, tide_error *err) {
    struct crossing *crossing = arg;
    bool locked = try_run(db, crossing->first, err);
    if (++crossing->tries == 1)
        pthread_barrier_wait(crossing->both_hold_a_lock);
    return locked && try_run(db, crossing->second, err);
}

static bool cross(void *arg, tide_error *err) {
    return db_transact(((struct crossing *)arg)->pool, NULL, lock_in_order, arg, err);
}

MYSQL_TEST(the_loser_of_a_deadlock_is_run_again) {
    create_counters(f->db);
    pthread_barrier_t barrier;
    assert_int_equal(pthread_barrier_init(&barrier, NULL, 2), 0);
    struct crossing up = {f->pool, ADD_TO_FIRST, ADD_TO_SECOND, &barrier, 0};
    struct crossing down = {f->pool, ADD_TO_SECOND, ADD_TO_FIRST, &barrier, 0};
    struct task task;
    task_start(&task, cross, &up);
    assert_succeeds(cross(&down, &err));
    assert_succeeds(task_finish(&task, &err));
    assert_int_equal(pthread_barrier_destroy(&barrier), 0);
    assert_int_equal(up.tries + down.tries, 3);
    assert_int_equal(number(f->db, TOTAL), 4);
}

struct sabotage {
    struct db *killer;
    int kills;
    bool at_commit;
    int tries;
};

/* Ignores a failure, as careless work might. */
static bool add_around_a_kill(struct db *db, void *arg, tide_error *err) {
    struct sabotage *sabotage = arg;
    run(db, ADD_TO_FIRST);
    if (++sabotage->tries <= sabotage->kills)
        kill_connection(sabotage->killer, db);
    if (!sabotage->at_commit) {
        try_run(db, ADD_TO_SECOND, err);
        try_run(db, ADD_TO_SECOND, err);
    }
    return true;
}

MYSQL_TEST(work_whose_connection_is_lost_is_run_again_and_counts_once) {
    create_counters(f->db);
    struct sabotage sabotage = {.killer = f->db, .kills = 2};
    assert_succeeds(db_transact(f->pool, NULL, add_around_a_kill, &sabotage, &err));
    assert_int_equal(sabotage.tries, 3);
    assert_int_equal(number(f->db, TOTAL), 3);
}

MYSQL_TEST(work_is_run_again_only_a_few_times) {
    create_counters(f->db);
    struct sabotage sabotage = {.killer = f->db, .kills = 100};
    assert_fails_as(db_transact(f->pool, NULL, add_around_a_kill, &sabotage, &err),
                    TIDE_UNAVAILABLE, db_pool_name(f->pool));
    assert_int_equal(sabotage.tries, 5);
    assert_int_equal(number(f->db, TOTAL), 0);
}

MYSQL_TEST(work_whose_commit_is_in_doubt_is_not_run_again) {
    create_counters(f->db);
    struct sabotage sabotage = {.killer = f->db, .kills = 1, .at_commit = true};
    assert_fails_as(db_transact(f->pool, NULL, add_around_a_kill, &sabotage, &err),
                    TIDE_UNAVAILABLE, "committing");
    assert_int_equal(sabotage.tries, 1);
}
