/* SQLite applies all of a module's steps in one transaction. MySQL commits each change of schema
 * by itself, so there a module's row also says how far an interrupted migration had come. */
#include "sql/migrate.h"

#include <inttypes.h>

#include "sql/driver.h"

struct migration {
    const char *module;
    const char *const *steps;
    int64_t latest;
    enum migrate_mode mode;
};

/* A module's row of schema_version. */
struct progress {
    int64_t version;
    bool creating;   /* Its tables have never been complete, so nothing can be using them. */
    bool step_begun; /* The step after `version` was sent, and may have taken effect. */
};

static bool read_progress(struct db *db, const char *module, struct progress *progress,
                          tide_error *err) {
    static const char *const count_tables[] = {
        [DB_SQLITE] = "SELECT COUNT(*) FROM sqlite_master WHERE name = 'schema_version'",
        [DB_MYSQL] = "SELECT COUNT(*) FROM information_schema.tables "
                     "WHERE table_schema = DATABASE() AND table_name = 'schema_version'",
    };
    *progress = (struct progress){.creating = true};
    int64_t tables = 0;
    if (!db_query_int(db, count_tables[db_pool_dialect(db->pool)], DB_NO_ARGS, &tables, err))
        return false;
    if (tables == 0)
        return true;
    SCOPED(db_rows) *rows =
        db_query(db, "SELECT version, creating, step_begun FROM schema_version WHERE module = ?",
                 DB_ARGS(db_text(module)), err);
    if (rows && db_next(rows))
        *progress = (struct progress){db_get_int(rows, 0), db_get_int(rows, 1) != 0,
                                      db_get_int(rows, 2) != 0};
    return rows != NULL;
}

static bool write_progress(struct db *db, const char *module, struct progress progress,
                           tide_error *err) {
    return db_exec(db,
                   "REPLACE INTO schema_version (module, version, creating, step_begun) "
                   "VALUES (?, ?, ?, ?)",
                   DB_ARGS(db_text(module), db_int(progress.version), db_int(progress.creating),
                           db_int(progress.step_begun)),
                   err) >= 0;
}

static bool create_version_table(struct db *db, tide_error *err) {
    return db_exec(db,
                   "CREATE TABLE IF NOT EXISTS schema_version ("
                   "module VARCHAR(64) NOT NULL PRIMARY KEY, version INTEGER NOT NULL, "
                   "creating INTEGER NOT NULL DEFAULT 0, step_begun INTEGER NOT NULL DEFAULT 0"
                   ") {table}",
                   DB_NO_ARGS, err) >= 0;
}

static bool check_version(const struct db_pool *pool, const struct migration *migration,
                          struct progress progress, tide_error *err) {
    const char *advice = NULL;
    if (progress.version < 0)
        advice = "schema_version is damaged";
    else if (progress.version > migration->latest)
        advice = "a newer tidemark wrote them, so use that one or a later one";
    else if (progress.version < migration->latest && !progress.creating &&
             migration->mode == MIGRATE_CREATE_ONLY)
        advice = "run `tidemark migrate` to upgrade them";
    if (!advice)
        return true;
    tide_fail(err, TIDE_CONFLICT,
              "the tables of %s are at version %" PRId64 " and this program needs %" PRId64 ": %s",
              migration->module, progress.version, migration->latest, advice);
    return db_pool_blame(pool, err);
}

static struct progress after_step(const struct migration *migration, struct progress before) {
    int64_t version = before.version + 1;
    return (struct progress){version, before.creating && version < migration->latest, false};
}

static bool run_step(struct db *db, const struct migration *migration, struct progress before,
                     tide_error *err) {
    return db_exec(db, migration->steps[before.version], DB_NO_ARGS, err) >= 0;
}

static bool record_step(struct db *db, const struct migration *migration, struct progress before,
                        tide_error *err) {
    return write_progress(db, migration->module, after_step(migration, before), err);
}

/* A step that changes rows commits with its record. One that changes the schema commits early, so
 * "it already exists" counts as success, but only if the step is known to have been interrupted:
 * otherwise the table is somebody else's. */
static bool apply_on_server(struct db *db, const struct migration *migration,
                            struct progress before, tide_error *err) {
    struct progress begun = {before.version, before.creating, true};
    if (!write_progress(db, migration->module, begun, err) || !db_begin(db, err))
        return false;
    if (run_step(db, migration, before, err))
        return record_step(db, migration, before, err) && db_commit(db, err);
    db_rollback(db);
    if (db->hint == HINT_DONE_BEFORE && before.step_begun)
        return record_step(db, migration, before, err);
    /* A step that was refused did nothing. If the connection is lost, it rightly stays begun. */
    tide_error unrecorded;
    write_progress(db, migration->module, before, &unrecorded);
    return false;
}

static bool apply_step(struct db *db, const struct migration *migration, struct progress before,
                       tide_error *err) {
    if (db_pool_dialect(db->pool) == DB_MYSQL)
        return apply_on_server(db, migration, before, err);
    return run_step(db, migration, before, err) && record_step(db, migration, before, err);
}

static bool apply_missing_steps(struct db *db, const struct migration *migration, tide_error *err) {
    struct progress progress;
    if (!read_progress(db, migration->module, &progress, err) ||
        !check_version(db->pool, migration, progress, err) || !create_version_table(db, err))
        return false;
    for (; progress.version < migration->latest; progress = after_step(migration, progress))
        if (!apply_step(db, migration, progress, err))
            return tide_wrap(err, "migrating %s to version %" PRId64, migration->module,
                             progress.version + 1);
    return true;
}

/* Held until the connection closes. Names are shared by the whole server, and limited in length. */
static bool lock_server_schema(struct db *db, tide_error *err) {
    int64_t locked = 0;
    if (!db_query_int(db, "SELECT GET_LOCK(LEFT(CONCAT('tidemark:', DATABASE()), 64), ?)",
                      DB_ARGS(db_int(DB_SCHEMA_WAIT_SECONDS)), &locked, err))
        return false;
    if (locked)
        return true;
    tide_fail(err, TIDE_BUSY, "another process has been migrating it for %d s; try again later",
              DB_SCHEMA_WAIT_SECONDS);
    return db_pool_blame(db->pool, err);
}

static bool migrate_under_lock(struct db_pool *pool, const struct migration *migration,
                               tide_error *err) {
    SCOPED(db) *db = db_connect_for_migration(pool, err);
    if (!db)
        return false;
    if (db_pool_dialect(pool) == DB_MYSQL)
        return lock_server_schema(db, err) && apply_missing_steps(db, migration, err);
    return db_begin(db, err) && apply_missing_steps(db, migration, err) && db_commit(db, err);
}

static bool peek_at_progress(struct db_pool *pool, const char *module, struct progress *progress,
                             tide_error *err) {
    SCOPED(db) *db = db_acquire(pool, NULL, err);
    return db && read_progress(db, module, progress, err);
}

bool migrate(struct db_pool *pool, const char *module, const char *const *steps,
             enum migrate_mode mode, tide_error *err) {
    struct migration migration = {.module = module, .steps = steps, .mode = mode};
    while (steps[migration.latest])
        migration.latest++;
    struct progress progress;
    if (!peek_at_progress(pool, module, &progress, err))
        return false;
    /* An older schema is refused only under the lock: somebody may be upgrading it right now. */
    return progress.version >= migration.latest ? check_version(pool, &migration, progress, err)
                                                : migrate_under_lock(pool, &migration, err);
}
