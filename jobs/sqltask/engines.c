#include "jobs/sqltask/engines.h"

#include <string.h>

#include "base/json.h"
#include "base/text.h"
#include "jobs/sqltask/reach.h"
#include "jobs/sqltask/shape.h"

enum { REMEMBERED_MS = 2000, MOST_REMEMBERED = 4096, MOST_VISITED = 1000 };

struct engine_cache {
    pthread_mutex_t mutex;
    json_t *safe; /* A set of keys. */
    int64_t deadline;
};

struct engine_cache *engine_cache_new(void) {
    struct engine_cache *cache = mem_alloc(sizeof *cache);
    sync_init(&cache->mutex, NULL);
    cache->safe = json_object();
    return cache;
}

void engine_cache_free(struct engine_cache *cache) {
    json_decref(cache->safe);
    sync_destroy(&cache->mutex, NULL);
    free(cache);
}

static bool is_remembered(struct engine_cache *cache, const char *key) {
    LOCKED(&cache->mutex);
    if (sync_deadline(0) >= cache->deadline || json_object_size(cache->safe) > MOST_REMEMBERED) {
        mem_require(json_object_clear(cache->safe) == 0);
        cache->deadline = sync_deadline(REMEMBERED_MS);
    }
    return json_object_get(cache->safe, key) != NULL;
}

static void remember(struct engine_cache *cache, const char *key) {
    LOCKED(&cache->mutex);
    json_put(cache->safe, key, json_true());
}

static char *key_of(const struct reached *reached, const char *schema) {
    return mem_format("%u %zu %s%s", reached->writes, schema ? strlen(schema) : 0,
                      schema ? schema : "", reached->name);
}

/* The search from one name of the statement. */
struct search {
    struct db *db;
    json_t *visited;  /* A set of keys: triggers and routines may lead in a circle. */
    bool met_unknown; /* A table that is not there yet may be created with any engine. */
};

static bool visit(struct search *search, const struct reached *reached, const char *schema,
                  tide_error *err);

/* `row` is a schema, a definition and its sql_mode. `view_writes` is 0 unless it is a view's. */
static bool visit_definition(struct search *search, const struct db_rows *row, unsigned view_writes,
                             tide_error *err) {
    if (db_is_null(row, 1))
        return true;
    SCOPED(sql_tokens) tokens = {0};
    SCOPED(reach) reach = {0};
    /* The server shows a definition with its escapes undone, so it may not read to the end. */
    tide_error unreadable;
    (void)sql_tokens_read(&tokens, db_get_text(row, 1),
                          sql_syntax_of(DB_MYSQL, db_is_null(row, 2) ? "" : db_get_text(row, 2)),
                          &unreadable);
    if (!shape_check_files(&tokens, DB_MYSQL, err))
        return false;
    if (view_writes)
        reach_add_view(&reach, &tokens, view_writes);
    else
        reach_add_statements(&reach, &tokens);
    for (size_t i = 0; i < reach.count; i++) {
        const struct reached *each = &reach.all[i];
        if (!visit(search, each, each->schema ? each->schema : db_get_text(row, 0), err))
            return false;
    }
    return true;
}

static bool visit_routine(struct search *search, struct db_args name, tide_error *err) {
    SCOPED(db_rows) *rows =
        db_query(search->db,
                 "SELECT ROUTINE_SCHEMA, ROUTINE_DEFINITION, SQL_MODE, ROUTINE_NAME "
                 "FROM information_schema.ROUTINES "
                 "WHERE ROUTINE_SCHEMA = COALESCE(?, DATABASE()) AND ROUTINE_NAME = ?",
                 name, err);
    while (rows && db_next(rows))
        if (!visit_definition(search, rows, 0, err))
            return tide_wrap(err, "routine %s", db_get_text(rows, 3));
    return rows != NULL;
}

static bool visit_view(struct search *search, struct db_args name, unsigned writes,
                       tide_error *err) {
    SCOPED(db_rows) *rows =
        db_query(search->db,
                 "SELECT TABLE_SCHEMA, VIEW_DEFINITION, NULL, TABLE_NAME "
                 "FROM information_schema.VIEWS "
                 "WHERE TABLE_SCHEMA = COALESCE(?, DATABASE()) AND TABLE_NAME = ?",
                 name, err);
    if (rows && db_next(rows) && !visit_definition(search, rows, writes, err))
        return tide_wrap(err, "view %s", db_get_text(rows, 3));
    return rows != NULL;
}

static unsigned writes_of(const char *event) {
    if (text_equal(event, "INSERT"))
        return WRITES_INSERT;
    if (text_equal(event, "UPDATE"))
        return WRITES_UPDATE;
    return text_equal(event, "DELETE") ? WRITES_DELETE : ~0U;
}

static bool visit_triggers(struct search *search, struct db_args name, unsigned writes,
                           tide_error *err) {
    SCOPED(db_rows) *rows = db_query(
        search->db,
        "SELECT TRIGGER_SCHEMA, ACTION_STATEMENT, SQL_MODE, TRIGGER_NAME, EVENT_MANIPULATION "
        "FROM information_schema.TRIGGERS "
        "WHERE EVENT_OBJECT_SCHEMA = COALESCE(?, DATABASE()) AND EVENT_OBJECT_TABLE = ?",
        name, err);
    while (rows && db_next(rows))
        if ((writes & writes_of(db_get_text(rows, 4))) && !visit_definition(search, rows, 0, err))
            return tide_wrap(err, "trigger %s", db_get_text(rows, 3));
    return rows != NULL;
}

static bool visit_table(struct search *search, struct db_args name, unsigned writes,
                        tide_error *err) {
    SCOPED(db_rows) *rows =
        db_query(search->db,
                 "SELECT t.TABLE_TYPE, t.TABLE_NAME, t.ENGINE, e.TRANSACTIONS "
                 "FROM information_schema.TABLES t "
                 "LEFT JOIN information_schema.ENGINES e ON e.ENGINE = t.ENGINE "
                 "WHERE t.TABLE_SCHEMA = COALESCE(?, DATABASE()) AND t.TABLE_NAME = ?",
                 name, err);
    if (!rows)
        return false;
    if (!db_next(rows)) {
        search->met_unknown = true;
        return true;
    }
    if (text_equal(db_get_text(rows, 0), "VIEW"))
        return visit_view(search, name, writes, err);
    if (!db_is_null(rows, 2) && !text_equal(db_get_text(rows, 3), "YES"))
        return tide_fail(err, TIDE_INVALID, "table %s is %s, which cannot roll back; use InnoDB",
                         db_get_text(rows, 1), db_get_text(rows, 2));
    return visit_triggers(search, name, writes, err);
}

static bool visit(struct search *search, const struct reached *reached, const char *schema,
                  tide_error *err) {
    FREED char *key = key_of(reached, schema);
    if (json_object_get(search->visited, key))
        return true;
    if (json_object_size(search->visited) == MOST_VISITED)
        return tide_fail(err, TIDE_INVALID, "it leads to over %d tables and routines",
                         MOST_VISITED);
    json_put(search->visited, key, json_true());
    struct db_args name = DB_ARGS(db_text(schema), db_text(reached->name));
    return reached->writes ? visit_table(search, name, reached->writes, err)
                           : visit_routine(search, name, err);
}

bool engines_check(struct engine_cache *cache, struct db *db, const struct sql_tokens *tokens,
                   tide_error *err) {
    SCOPED(reach) reach = {0};
    reach_add_statements(&reach, tokens);
    for (size_t i = 0; i < reach.count; i++) {
        FREED char *key = key_of(&reach.all[i], reach.all[i].schema);
        if (is_remembered(cache, key))
            continue;
        json_auto_t *visited = json_object();
        struct search search = {.db = db, .visited = visited};
        if (!visit(&search, &reach.all[i], reach.all[i].schema, err))
            return false;
        if (!search.met_unknown)
            remember(cache, key);
    }
    return true;
}
