#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sql/migrate.h"
#include "test/unit/sql/fixture.h"

#define ADD_A_MEGABYTE "INSERT INTO blob (bytes) VALUES (zeroblob(1000000))"

static struct stat status_of(const char *url, const char *suffix) {
    FREED char *path = mem_format("%s%s", url + strlen("sqlite:"), suffix);
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    return status;
}

static void create_blobs(struct db *db) {
    run(db, "CREATE TABLE blob (id {serial}, bytes)");
}

SQLITE_TEST(a_new_file_is_private_and_durable) {
    create_counters(f->db);
    assert_int_equal(status_of(f->url, "").st_mode & 0777, 0600);
    assert_int_equal(status_of(f->url, "-wal").st_mode & 0777, 0600);
    assert_int_equal(status_of(f->url, "-shm").st_mode & 0777, 0600);
    assert_int_equal(number(f->db, "PRAGMA synchronous"), 2);
}

static struct db_pool *open_scratch_pool(const char *name) {
    FREED char *url = mem_format("sqlite:%s", test_scratch_path(name));
    return open_pool(url, 1);
}

TEST(a_missing_folder_is_named_until_it_is_made) {
    SCOPED(db_pool) *pool = open_scratch_pool("absent/a.db");
    assert_refused(db_acquire(pool, NULL, &err), "absent/a.db: its folder does not exist");
    assert_int_equal(mkdir(test_scratch_path("absent"), 0700), 0);
    db_release(acquire(pool, NULL));
}

TEST(a_file_that_is_not_a_database_is_refused_and_left_alone) {
    const char *text = "zone: Asia/Shanghai\n";
    FILE *file = fopen(test_scratch_path("a.yaml"), "w");
    assert_non_null(file);
    assert_true(fputs(text, file) >= 0);
    assert_int_equal(fclose(file), 0);
    SCOPED(db_pool) *pool = open_scratch_pool("a.yaml");
    assert_refused(db_acquire(pool, NULL, &err), "a.yaml: file is not a database");
    assert_int_equal(status_of(db_pool_name(pool), "").st_size, strlen(text));
}

SQLITE_TEST(a_full_disk_undoes_the_transaction_and_writing_resumes_when_there_is_room) {
    create_blobs(f->db);
    run(f->db, "PRAGMA max_page_count = 400");
    assert_succeeds(db_begin(f->db, &err) && try_run(f->db, ADD_A_MEGABYTE, &err));
    assert_fails_as(try_run(f->db, ADD_A_MEGABYTE, &err), TIDE_UNAVAILABLE, "full");
    assert_fails_as(try_run(f->db, "INSERT INTO blob (bytes) VALUES (1)", &err), TIDE_UNAVAILABLE,
                    "already failed");
    db_rollback(f->db);
    run(f->db, "PRAGMA max_page_count = 4000");
    run(f->db, ADD_A_MEGABYTE);
    run(f->db, ADD_A_MEGABYTE);
    assert_int_equal(number(f->db, "SELECT COUNT(*) FROM blob"), 2);
}

static bool add_a_megabyte(struct db *db, UNUSED void *arg, tide_error *err) {
    return try_run(db, ADD_A_MEGABYTE, err);
}

static bool add_within_file_size(struct db_pool *pool, rlim_t bytes, tide_error *err) {
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_true(signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, usual.rlim_max}), 0);
    bool added = db_transact(pool, NULL, add_a_megabyte, NULL, err);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    return added;
}

SQLITE_TEST(the_pool_recovers_from_a_write_that_the_system_refused) {
    create_blobs(f->db);
    assert_fails_as(add_within_file_size(f->pool, 100000, &err), TIDE_UNAVAILABLE, "I/O error");
    assert_succeeds(db_transact(f->pool, NULL, add_a_megabyte, NULL, &err));
    assert_int_equal(number(f->db, "SELECT COUNT(*) FROM blob"), 1);
}

SQLITE_TEST(checkpoints_wait_for_the_caller_and_then_the_log_shrinks) {
    enum { MEGABYTES = 20 };
    SCOPED(db_pool) *pool = NULL;
    struct db_options options = {.connections = 2, .checkpoints_by_caller = true};
    assert_succeeds(pool = db_pool_new(f->url, options, &err));
    SCOPED(db) *writer = acquire(pool, NULL);
    create_blobs(writer);
    for (int i = 0; i < MEGABYTES; i++)
        run(writer, ADD_A_MEGABYTE);
    assert_in_range(status_of(f->url, "").st_size, 0, 1000000);
    SCOPED(db) *tidier = acquire(pool, NULL);
    assert_succeeds(db_tidy(tidier, &err));
    assert_true(status_of(f->url, "").st_size > MEGABYTES * 1000000);
    run(writer, ADD_A_MEGABYTE);
    assert_in_range(status_of(f->url, "-wal").st_size, 0, 16 << 20);
    assert_in_range(number(writer, "PRAGMA wal_autocheckpoint"), 5000, 50000);
}

static int create_when_told(const char *url, int starting_gun) {
    static const char *const steps[] = {"CREATE TABLE a (id {id})", "INSERT INTO a VALUES (1)",
                                        NULL};
    tide_error err = {0};
    char nothing = 0;
    SCOPED(db_pool) *pool = db_pool_new(url, (struct db_options){.connections = 1}, &err);
    if (pool && read(starting_gun, &nothing, 1) == 0 &&
        migrate(pool, "a", steps, MIGRATE_CREATE_ONLY, &err))
        return EXIT_SUCCESS;
    fprintf(stderr, "%s\n", err.text);
    return EXIT_FAILURE;
}

static void race_to_create(const char *url) {
    pid_t children[6];
    int gun[2];
    assert_int_equal(pipe(gun), 0);
    assert_int_equal(fflush(NULL), 0);
    for (size_t i = 0; i < COUNT_OF(children); i++) {
        if ((children[i] = fork()) == 0)
            _exit(close(gun[1]) == 0 ? create_when_told(url, gun[0]) : EXIT_FAILURE);
        assert_true(children[i] > 0);
    }
    assert_true(close(gun[0]) == 0 && close(gun[1]) == 0);
    for (size_t i = 0; i < COUNT_OF(children); i++) {
        int status = -1;
        assert_int_equal(waitpid(children[i], &status, 0), children[i]);
        assert_int_equal(status, 0);
    }
}

TEST(processes_that_create_one_file_at_once_all_succeed) {
    for (int round = 0; round < 10; round++) {
        FREED char *url = mem_format("sqlite:%s-%d", test_scratch_path("race"), round);
        race_to_create(url);
    }
}
