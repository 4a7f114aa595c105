/* fixture.h: a new, empty database for each test, and short ways to use it. */
#pragma once

#include <pthread.h>

#include "sql/db.h"
#include "test/unit/support/test.h"

struct fixture {
    char *url;
    struct db_pool *pool;
    struct db *db; /* One of the pool's connections. */
};

#define DB_TEST_ON(name, suffix, dialect)            \
    static void name(struct fixture *f);             \
    TEST(name##suffix) {                             \
        struct fixture made = fixture_open(dialect); \
        name(&made);                                 \
        fixture_close(&made);                        \
    }
/* Each is followed by the test's body, which is given `f`. */
#define SQLITE_TEST(name) \
    DB_TEST_ON(name, _on_sqlite, DB_SQLITE) static void name(struct fixture *f)
#define MYSQL_TEST(name) DB_TEST_ON(name, _on_mysql, DB_MYSQL) static void name(struct fixture *f)
#define DB_TEST(name) DB_TEST_ON(name, _on_sqlite, DB_SQLITE) MYSQL_TEST(name)

#define assert_fails_as(call, expected_code, words) \
    do {                                            \
        tide_error err = {0};                       \
        assert_false(call);                         \
        assert_contains(err.text, words);           \
        assert_int_equal(err.code, expected_code);  \
    } while (0)

struct fixture fixture_open(enum db_dialect dialect);
void fixture_close(struct fixture *f);
/* The URL of a database on the test server, or skips the test. The caller frees it. */
char *server_url_of(const char *database);

/* These fail the test on any error. */
struct db_pool *open_pool(const char *url, size_t connections);
struct db *acquire(struct db_pool *pool, struct cancel *cancel);
int64_t run(struct db *db, const char *sql);
int64_t number(struct db *db, const char *sql);
struct db_rows *first_row(struct db *db, const char *sql);
void wait_until_true(struct db *db, const char *sql);
/* Has `killer` end the server's side of `victim`, and waits until it has. */
void kill_connection(struct db *killer, struct db *victim);
/* `counter (id, n)` with the rows (1, 0) and (2, 0). */
void create_counters(struct db *db);

bool try_run(struct db *db, const char *sql, tide_error *err);

/* Work on another thread, where cmocka's assertions may not be used. */
struct task {
    bool (*work)(void *arg, tide_error *err);
    void *arg;
    pthread_t thread;
    atomic_int thread_id; /* The kernel's, once it has started. */
    atomic_bool finished;
    bool succeeded;
    tide_error err;
};
void task_start(struct task *task, bool (*work)(void *arg, tide_error *err), void *arg);
bool task_finish(struct task *task, tide_error *err);
/* Returns once the task is waiting for something. */
void task_wait_until_asleep(struct task *task);
/* Raises `cancel`, and checks that the task ends because of it, before any limit would end it. */
void assert_cancel_ends(struct task *task, struct cancel *cancel);

/* For a loop that waits for an event: pauses, or fails the test once `deadline` has passed. */
enum { PATIENCE_MS = 30000 };
void pause_before(int64_t deadline, const char *awaited);
