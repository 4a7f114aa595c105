#include "sql/migrate.h"

#include "test/unit/sql/fixture.h"

#define CREATE_SHOP "CREATE TABLE shop (id {serial}, n BIGINT) {table}"
#define VERSION "SELECT version FROM schema_version WHERE module = 'shops'"

static const char *const first_release[] = {CREATE_SHOP, NULL};
static const char *const history[] = {
    CREATE_SHOP,
    "INSERT INTO shop (n) VALUES (1)",
    "ALTER TABLE shop ADD COLUMN note {text}",
    "CREATE INDEX shop_by_n ON shop (n)",
    "ALTER TABLE shop DROP COLUMN note",
    "CREATE TABLE passing (id {id}) {table}",
    "DROP TABLE passing",
    "UPDATE shop SET n = n + 1",
    NULL,
};
enum { LATEST = COUNT_OF(history) - 1 };

static void assert_each_step_ran_once(struct db *db) {
    assert_int_equal(number(db, VERSION), LATEST);
    assert_int_equal(number(db, "SELECT SUM(n) FROM shop"), 2);
}

DB_TEST(any_command_creates_but_only_an_upgrade_upgrades) {
    assert_succeeds(migrate(f->pool, "shops", first_release, MIGRATE_CREATE_ONLY, &err));
    assert_fails_as(migrate(f->pool, "shops", history, MIGRATE_CREATE_ONLY, &err), TIDE_CONFLICT,
                    "`tidemark migrate`");
    assert_int_equal(number(f->db, VERSION), 1);
    assert_succeeds(migrate(f->pool, "shops", history, MIGRATE_UPGRADE, &err));
    assert_succeeds(migrate(f->pool, "shops", history, MIGRATE_UPGRADE, &err));
    assert_each_step_ran_once(f->db);
}

DB_TEST(a_schema_that_is_too_new_is_refused) {
    assert_succeeds(migrate(f->pool, "shops", history, MIGRATE_CREATE_ONLY, &err));
    assert_fails_as(migrate(f->pool, "shops", first_release, MIGRATE_UPGRADE, &err), TIDE_CONFLICT,
                    "version 8 and this program needs 1: a newer tidemark");
}

DB_TEST(modules_have_their_own_versions) {
    static const char *const other[] = {"CREATE TABLE sheet (id {id}) {table}", NULL};
    assert_succeeds(migrate(f->pool, "shops", history, MIGRATE_CREATE_ONLY, &err));
    assert_succeeds(migrate(f->pool, "sheets", other, MIGRATE_CREATE_ONLY, &err));
    assert_int_equal(run(f->db, "INSERT INTO sheet VALUES (1)"), 1);
    assert_each_step_ran_once(f->db);
}

DB_TEST(a_current_schema_is_accepted_while_others_hold_the_locks) {
    assert_succeeds(migrate(f->pool, "shops", history, MIGRATE_CREATE_ONLY, &err));
    assert_succeeds(db_begin(f->db, &err));
    run(f->db, "UPDATE schema_version SET version = version");
    assert_succeeds(migrate(f->pool, "shops", history, MIGRATE_UPGRADE, &err));
    assert_succeeds(db_commit(f->db, &err));
}

DB_TEST(somebody_elses_table_is_never_adopted) {
    run(f->db, "CREATE TABLE shop (theirs INTEGER)");
    for (int tries = 0; tries < 2; tries++)
        assert_refused(migrate(f->pool, "shops", first_release, MIGRATE_UPGRADE, &err),
                       "migrating shops to version 1");
}

static bool create_in_own_pool(void *url, tide_error *err) {
    SCOPED(db_pool) *pool = db_pool_new(url, (struct db_options){.connections = 1}, err);
    return pool && migrate(pool, "shops", history, MIGRATE_CREATE_ONLY, err);
}

DB_TEST(simultaneous_migrations_run_each_step_once) {
    struct task tasks[6];
    for (size_t i = 0; i < COUNT_OF(tasks); i++)
        task_start(&tasks[i], create_in_own_pool, f->url);
    for (size_t i = 0; i < COUNT_OF(tasks); i++)
        assert_succeeds(task_finish(&tasks[i], &err));
    SCOPED(db) *db = acquire(f->pool, NULL);
    assert_each_step_ran_once(db);
}

/* Stops a migration at the worst moment: after a step, before its record. */
static void interrupt_before_recording(struct fixture *f, int version) {
    static const char *const triggers[] = {
        [DB_SQLITE] = "CREATE TRIGGER stop BEFORE INSERT ON schema_version WHEN NEW.version = %d "
                      "BEGIN SELECT RAISE(ABORT, 'interrupted'); END",
        [DB_MYSQL] = "ALTER TABLE schema_version ADD CONSTRAINT interrupted CHECK (version <> %d)",
    };
    static const char *const removals[] = {
        [DB_SQLITE] = "DROP TRIGGER stop",
        [DB_MYSQL] = "ALTER TABLE schema_version DROP CONSTRAINT interrupted",
    };
    FREED char *trigger = mem_format(triggers[db_pool_dialect(f->pool)], version);
    run(f->db, trigger);
    assert_refused(migrate(f->pool, "shops", history, MIGRATE_CREATE_ONLY, &err), "interrupted");
    run(f->db, removals[db_pool_dialect(f->pool)]);
}

DB_TEST(a_creation_interrupted_after_every_step_is_finished_by_any_command) {
    assert_succeeds(migrate(f->pool, "shops", first_release, MIGRATE_CREATE_ONLY, &err));
    run(f->db, "DROP TABLE shop");
    run(f->db, "DELETE FROM schema_version");
    for (int version = 1; version <= LATEST; version++)
        interrupt_before_recording(f, version);
    assert_succeeds(migrate(f->pool, "shops", history, MIGRATE_CREATE_ONLY, &err));
    assert_each_step_ran_once(f->db);
}
