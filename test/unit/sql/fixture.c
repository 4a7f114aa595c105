#include "test/unit/sql/fixture.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum { CONNECTIONS = 8, POLL_MS = 5, CANCEL_MS = 4000 };

char *server_url_of(const char *database) {
    const char *server = getenv("TIDEMARK_TEST_MYSQL");
    if (!server) {
        print_message("TIDEMARK_TEST_MYSQL is not set; ./dev mariadb sets it\n");
        skip();
    }
    return mem_format("%s/%s", server, database);
}

static char *create_server_database(const char *name) {
    FREED char *catalog_url = server_url_of("information_schema");
    SCOPED(db_pool) *pool = open_pool(catalog_url, 1);
    SCOPED(db) *db = acquire(pool, NULL);
    FREED char *create = mem_format("CREATE DATABASE %s CHARACTER SET latin1", name);
    run(db, create);
    return server_url_of(name);
}

struct fixture fixture_open(enum db_dialect dialect) {
    static int count;
    char name[64];
    snprintf(name, sizeof name, "unit_%d_%d", getpid(), ++count);
    struct fixture f = {.url = dialect == DB_MYSQL
                                   ? create_server_database(name)
                                   : mem_format("sqlite:%s", test_scratch_path(name))};
    f.pool = open_pool(f.url, CONNECTIONS);
    f.db = acquire(f.pool, NULL);
    return f;
}

void fixture_close(struct fixture *f) {
    db_release(f->db);
    db_pool_free(f->pool);
    free(f->url);
}

struct db_pool *open_pool(const char *url, size_t connections) {
    struct db_pool *pool = NULL;
    assert_succeeds(pool = db_pool_new(url, (struct db_options){.connections = connections}, &err));
    return pool;
}

struct db *acquire(struct db_pool *pool, struct cancel *cancel) {
    struct db *db = NULL;
    assert_succeeds(db = db_acquire(pool, cancel, &err));
    return db;
}

bool try_run(struct db *db, const char *sql, tide_error *err) {
    return db_exec(db, sql, DB_NO_ARGS, err) >= 0;
}

int64_t run(struct db *db, const char *sql) {
    int64_t matched = 0;
    assert_succeeds((matched = db_exec(db, sql, DB_NO_ARGS, &err)) >= 0);
    return matched;
}

int64_t number(struct db *db, const char *sql) {
    int64_t value = -1;
    assert_succeeds(db_query_int(db, sql, DB_NO_ARGS, &value, &err));
    return value;
}

struct db_rows *first_row(struct db *db, const char *sql) {
    struct db_rows *rows = NULL;
    assert_succeeds(rows = db_query(db, sql, DB_NO_ARGS, &err));
    assert_true(db_next(rows));
    return rows;
}

void pause_before(int64_t deadline, const char *awaited) {
    if (sync_deadline(0) > deadline)
        fail_msg("gave up waiting for: %s", awaited);
    assert_succeeds(cancel_sleep(NULL, POLL_MS, &err));
}

void wait_until_true(struct db *db, const char *sql) {
    for (int64_t deadline = sync_deadline(PATIENCE_MS); !number(db, sql);)
        pause_before(deadline, sql);
}

void kill_connection(struct db *killer, struct db *victim) {
    int64_t id = number(victim, "SELECT CONNECTION_ID()");
    FREED char *kill = mem_format("KILL %" PRId64, id);
    FREED char *is_gone = mem_format(
        "SELECT COUNT(*) = 0 FROM information_schema.processlist WHERE id = %" PRId64, id);
    run(killer, kill);
    wait_until_true(killer, is_gone);
}

void create_counters(struct db *db) {
    run(db, "CREATE TABLE counter (id {id}, n BIGINT NOT NULL) {table}");
    run(db, "INSERT INTO counter VALUES (1, 0), (2, 0)");
}

static void *run_task(void *arg) {
    struct task *task = arg;
    task->thread_id = gettid();
    task->succeeded = task->work(task->arg, &task->err);
    task->finished = true;
    return NULL;
}

void task_start(struct task *task, bool (*work)(void *arg, tide_error *err), void *arg) {
    *task = (struct task){.work = work, .arg = arg};
    assert_int_equal(pthread_create(&task->thread, NULL, run_task, task), 0);
}

bool task_finish(struct task *task, tide_error *err) {
    assert_int_equal(pthread_join(task->thread, NULL), 0);
    *err = task->err;
    return task->succeeded;
}

static bool is_asleep(int thread_id) {
    FREED char *path = mem_format("/proc/self/task/%d/stat", thread_id);
    FILE *file = fopen(path, "r");
    if (!file)
        return false;
    char line[256];
    bool asleep = fgets(line, sizeof line, file) && strstr(line, ") S ");
    assert_int_equal(fclose(file), 0);
    return asleep;
}

void task_wait_until_asleep(struct task *task) {
    for (int64_t deadline = sync_deadline(PATIENCE_MS); !is_asleep(task->thread_id);)
        pause_before(deadline, "a task to block");
}

void assert_cancel_ends(struct task *task, struct cancel *cancel) {
    cancel_raise(cancel);
    for (int64_t deadline = sync_deadline(CANCEL_MS); !task->finished;)
        pause_before(deadline, "a cancelled task to end");
    assert_fails_as(task_finish(task, &err), TIDE_CANCELLED, "cancelled");
}
