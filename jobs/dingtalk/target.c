#include "jobs/dingtalk/target.h"

#include <ctype.h>
#include <string.h>

#include "base/digest.h"
#include "base/text.h"
#include "executor/data.h"
#include "jobs/dingtalk/chunks.h"
#include "jobs/dingtalk/mapping.h"

#define KEY_INDEX "sync_key_"
#define BATCH_INDEX "sync_batch_"
#define START_ANEW                                                                                \
    "name another `table`, or drop this one; then `tidemark sync replay` fills it from a stored " \
    "snapshot"

/* One look at the table. MySQL commits each change of schema by itself, so what is to be done is
 * always decided from what is there, and an interrupted change is finished by the next. */
struct survey {
    struct db *db;
    enum db_dialect dialect;
    const struct lease *lease;
    const struct sync *sync;
    json_t *present; /* The names of its columns, in lower case. */
    json_t *layout;  /* What we made each of them, by the same names. */
    bool view_is_stale;
};

static void survey_drop(struct survey *survey) {
    json_decref(survey->present);
    json_decref(survey->layout);
}

static char *lower_case(const char *name) {
    char *lower = mem_strdup(name);
    for (char *letter = lower; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return lower;
}

/* A new object, with a member for each column of a table or a view. */
static json_t *read_names(struct db *db, enum db_dialect dialect, const char *table,
                          tide_error *err) {
    static const char *const sql[] = {[DB_SQLITE] = "SELECT name FROM pragma_table_info(?)",
                                      [DB_MYSQL] =
                                          "SELECT column_name FROM information_schema.columns"
                                          " WHERE table_schema = DATABASE() AND table_name = ?"};
    SCOPED(db_rows) *rows = db_query(db, sql[dialect], DB_ARGS(db_text(table)), err);
    if (!rows)
        return NULL;
    json_t *names = json_object();
    while (db_next(rows)) {
        FREED char *name = lower_case(db_get_text(rows, 0));
        json_put(names, name, json_true());
    }
    return names;
}

static json_t *read_layout(struct db *db, const char *table, tide_error *err) {
    SCOPED(db_rows) *row = db_query(db, "SELECT layout FROM sync_targets WHERE target_table = ?",
                                    DB_ARGS(db_text(table)), err);
    if (!row)
        return NULL;
    json_t *layout =
        db_next(row) && !db_is_null(row, 0) ? json_loads(db_get_text(row, 0), 0, NULL) : NULL;
    return layout ? layout : json_object();
}

json_t *target_columns(struct db *db, const char *table, tide_error *err) {
    json_t *layout = read_layout(db, table, err);
    const char *name = NULL;
    json_t *entry = NULL;
    void *next = NULL;
    json_object_foreach_safe(layout, next, name, entry) {
        if (!json_is_true(json_object_get(entry, "mapped")))
            json_object_del(layout, name);
    }
    return layout;
}

static bool save_layout(const struct survey *survey, tide_error *err) {
    FREED char *text = json_write(survey->layout);
    return db_exec(survey->db, "UPDATE sync_targets SET layout = ? WHERE target_table = ?",
                   DB_ARGS(db_text(text), db_text(survey->sync->table)), err) >= 0;
}

/* Where names ignore case, the table would be found, but its view would never leave the batches of
 * the old spelling. */
static bool check_spelling(const struct survey *survey, tide_error *err) {
    const char *table = survey->sync->table;
    SCOPED(db_rows) *row = db_query(
        survey->db,
        "SELECT target_table FROM sync_targets"
        " WHERE LOWER(target_table) = LOWER(?) AND target_table <> ? AND layout IS NOT NULL",
        DB_ARGS(db_text(table), db_text(table)), err);
    return row &&
           (!db_next(row) ||
            tide_fail(err, TIDE_INVALID,
                      "%s is the table of earlier batches in another case; write `table: %s`",
                      table, db_get_text(row, 0)));
}

static bool look(struct survey *survey, tide_error *err) {
    const char *table = survey->sync->table;
    survey->dialect = db_pool_dialect(env_data(survey->lease->env));
    survey->present = read_names(survey->db, survey->dialect, table, err);
    survey->layout = survey->present ? read_layout(survey->db, table, err) : NULL;
    if (!survey->layout)
        return false;
    if (json_object_size(survey->present) > 0 && json_object_size(survey->layout) == 0 &&
        !check_spelling(survey, err))
        return false;
    return json_object_size(survey->present) == 0 ||
           (json_object_get(survey->present, "sync_run_id") &&
            json_object_get(survey->present, "payload_hash")) ||
           tide_fail(err, TIDE_INVALID,
                     "the table %s exists and was not made by a sync; name another `table`", table);
}

TIDE_PRINTF(3)
static bool change(const struct survey *survey, tide_error *err, const char *format, ...) {
    SCOPED(buf) sql = {0};
    va_list args;
    va_start(args, format);
    buf_vprintf(&sql, format, args);
    va_end(args);
    return db_exec(survey->db, sql.data, DB_NO_ARGS, err) >= 0;
}

void target_list_columns(struct buf *sql, const struct sync *sync, bool keys_alone) {
    for (size_t i = 0; i < sync->columns.count; i++)
        if (!keys_alone || sync_column(sync, i)->key)
            buf_printf(sql, ", `%s`", sync_column(sync, i)->name);
}

/* Indexes */

static struct db_rows *read_indexes(const struct survey *survey, tide_error *err) {
    static const char *const sql[] = {
        [DB_SQLITE] = "SELECT name FROM pragma_index_list(?)",
        [DB_MYSQL] = "SELECT DISTINCT index_name FROM information_schema.statistics"
                     " WHERE table_schema = DATABASE() AND table_name = ?"};
    return db_query(survey->db, sql[survey->dialect], DB_ARGS(db_text(survey->sync->table)), err);
}

/* An index's name begins with its kind and a digest of its columns, which is how it is known. */
static char *name_index(const char *kind, const char *columns, tide_error *err) {
    struct digest hash;
    return digest_hash(DIGEST_SHA256, columns, strlen(columns), &hash, err)
               ? mem_format("%s%.12s_", kind, hash.hex)
               : NULL;
}

/* Drops each of that kind but the one on `columns`, which may be "", and says whether that is
 * there. */
static bool prune_indexes(const struct survey *survey, const char *kind, const char *columns,
                          bool *found, tide_error *err) {
    FREED char *wanted = name_index(kind, columns, err);
    SCOPED(db_rows) *rows = wanted ? read_indexes(survey, err) : NULL;
    *found = false;
    while (rows && db_next(rows)) {
        const char *name = db_get_text(rows, 0);
        if (text_starts_with(name, wanted))
            *found = true;
        else if (text_starts_with(name, kind) && !strchr(name, '`') &&
                 !(survey->dialect == DB_MYSQL
                       ? change(survey, err, "DROP INDEX `%s` ON `%s`", name, survey->sync->table)
                       : change(survey, err, "DROP INDEX `%s`", name)))
            return false;
    }
    return rows != NULL;
}

/* On SQLite all tables share one set of names, so the rest of a name is random. */
static bool ensure_index(const struct survey *survey, const char *kind, const char *columns,
                         tide_error *err) {
    bool found = false;
    if (!prune_indexes(survey, kind, columns, &found, err))
        return false;
    if (found || !*columns)
        return true;
    struct digest rest;
    FREED char *name = name_index(kind, columns, err);
    return name && digest_random(&rest, err) &&
           change(survey, err, "CREATE %sINDEX `%s%.12s` ON `%s` (sync_run_id%s)",
                  text_equal(kind, KEY_INDEX) ? "UNIQUE " : "", name, rest.hex, survey->sync->table,
                  columns);
}

/* Columns */

static int64_t size_of(const struct column *column) {
    int64_t longest = 0;
    for (size_t i = 0; i < column->values.count; i++)
        longest = MAX(longest, (int64_t)strlen(column->values.items[i]));
    if (column->type == COLUMN_TEXT)
        return column_max_length(column);
    return column->type == COLUMN_DECIMAL ? column->scale : longest;
}

static json_t *entry_for(const struct column *column, enum db_dialect dialect) {
    enum column_type type = column->type == COLUMN_ENUM ? COLUMN_TEXT : column->type;
    return json_pack("{ss ss sI ss}", "name", column->name, "type", column_type_names[type], "size",
                     (json_int_t)size_of(column), "sql", mapping_sql_type(column, dialect).text);
}

static bool has_same(const json_t *a, const json_t *b, const char *member) {
    return json_equal(json_object_get(a, member), json_object_get(b, member));
}

/* Whether a column that was made as `made` serves as it is. A key must be short enough to index. */
static bool serves(const json_t *made, const json_t *wanted, const struct column *column) {
    bool becomes_key = column->key && !json_is_true(json_object_get(made, "key"));
    return has_same(made, wanted, "type") &&
           (has_same(made, wanted, "sql") ||
            (!(becomes_key && column->type != COLUMN_DECIMAL) &&
             json_integer_value(json_object_get(made, "size")) >= size_of(column)));
}

static bool check_retyping(const struct survey *survey, const struct column *column,
                           const json_t *made, const json_t *wanted, tide_error *err) {
    const char *from = json_get_text(made, "type");
    if (has_same(made, wanted, "type") || column->type == COLUMN_TEXT ||
        (text_equal(from, "integer") && column->type == COLUMN_DECIMAL))
        return true;
    FREED char *sql = mem_format("SELECT 1 FROM `%s` WHERE `%s` IS NOT NULL LIMIT 1",
                                 survey->sync->table, column->name);
    int64_t has_values = 0;
    return db_query_int(survey->db, sql, DB_NO_ARGS, &has_values, err) &&
           (!has_values ||
            tide_fail(err, TIDE_INVALID,
                      "%s.%s holds %s values of earlier batches, and cannot become %s: give the "
                      "column another name, " START_ANEW,
                      survey->sync->table, column->name, from, column_type_names[column->type]));
}

static bool retype(struct survey *survey, const char *name, const char *type, tide_error *err) {
    const char *table = survey->sync->table;
    survey->view_is_stale = true;
    if (survey->dialect == DB_MYSQL)
        return change(survey, err, "ALTER TABLE `%s` MODIFY `%s` %s", table, name, type);
    bool found = false;
    return change(survey, err, "DROP VIEW IF EXISTS `%s_current`", table) &&
           prune_indexes(survey, KEY_INDEX, "", &found, err) &&
           change(survey, err, "ALTER TABLE `%s` ADD COLUMN `new?` %s", table, type) &&
           change(survey, err, "UPDATE `%s` SET `new?` = `%s`", table, name) &&
           change(survey, err, "ALTER TABLE `%s` DROP COLUMN `%s`", table, name) &&
           change(survey, err, "ALTER TABLE `%s` RENAME COLUMN `new?` TO `%s`", table, name);
}

/* A column that is there but was not made by us is taken as its owner made it. */
static bool align_column(struct survey *survey, const struct column *column, tide_error *err) {
    FREED char *name = lower_case(column->name);
    json_auto_t *wanted = entry_for(column, survey->dialect);
    const char *type = json_get_text(wanted, "sql");
    json_t *made = json_object_get(survey->layout, name);
    json_t *entry = wanted;
    if (!json_object_get(survey->present, name)) {
        if (!change(survey, err, "ALTER TABLE `%s` ADD COLUMN `%s` %s", survey->sync->table,
                    column->name, type))
            return false;
        survey->view_is_stale = true;
    } else if (made && serves(made, wanted, column)) {
        entry = made;
    } else if (made &&
               !(check_retyping(survey, column, made, wanted, err) &&
                 (has_same(made, wanted, "sql") || retype(survey, column->name, type, err)))) {
        return false;
    }
    json_put(entry, "key", json_boolean(column->key));
    json_put(entry, "mapped", json_true());
    json_put(survey->layout, name, json_incref(entry));
    return true;
}

/* The whole */

static bool ensure_view(const struct survey *survey, tide_error *err) {
    const char *table = survey->sync->table;
    bool is_mysql = survey->dialect == DB_MYSQL;
    FREED char *view = mem_format("%s_current", table);
    if (!survey->view_is_stale) {
        json_auto_t *shown = read_names(survey->db, survey->dialect, view, err);
        if (!shown || json_equal(shown, survey->present))
            return shown != NULL;
    }
    return (is_mysql || change(survey, err, "DROP VIEW IF EXISTS `%s`", view)) &&
           change(survey, err,
                  "CREATE %sVIEW `%s` AS SELECT * FROM `%s`"
                  " WHERE sync_run_id = (" CURRENT_BATCH_OF("'%s'") ")",
                  is_mysql ? "OR REPLACE " : "", view, table, table);
}

static bool align(struct survey *survey, tide_error *err) {
    const struct sync *sync = survey->sync;
    SCOPED(buf) key = {0};
    target_list_columns(&key, sync, true);
    bool found = false;
    if (!prune_indexes(survey, KEY_INDEX, buf_text(&key), &found, err))
        return false;
    const char *name = NULL;
    json_t *entry = NULL;
    json_object_foreach (survey->layout, name, entry)
        json_put(entry, "mapped", json_false());
    for (size_t i = 0; i < sync->columns.count; i++)
        if (!align_column(survey, sync_column(sync, i), err))
            return false;
    if (!save_layout(survey, err) || !ensure_index(survey, BATCH_INDEX, ", id", err) ||
        !ensure_view(survey, err))
        return false;
    return ensure_index(survey, KEY_INDEX, buf_text(&key), err) ||
           (err->code == TIDE_CONFLICT &&
            tide_fail(err, TIDE_INVALID,
                      "the new key is not unique in earlier batches of %s: " START_ANEW,
                      sync->table));
}

static bool create(struct survey *survey, tide_error *err) {
    const struct sync *sync = survey->sync;
    SCOPED(buf) columns = {0};
    json_object_clear(survey->layout);
    for (size_t i = 0; i < sync->columns.count; i++) {
        const struct column *column = sync_column(sync, i);
        FREED char *name = lower_case(column->name);
        json_put(survey->present, name, json_true());
        json_put(survey->layout, name, entry_for(column, survey->dialect));
        buf_printf(&columns, " `%s` %s,", column->name,
                   mapping_sql_type(column, survey->dialect).text);
    }
    survey->view_is_stale = true;
    return db_exec(survey->db, "UPDATE sync_runs SET has_rows = 0 WHERE target_table = ?",
                   DB_ARGS(db_text(sync->table)), err) >= 0 &&
           save_layout(survey, err) &&
           change(survey, err,
                  "CREATE TABLE `%s` (id {serial}, sync_run_id BIGINT NOT NULL,%s"
                  " payload_hash VARCHAR(64) NOT NULL, updated_at {time} NOT NULL) {table}",
                  sync->table, columns.data);
}

struct order {
    const struct lease *lease;
    const struct sync *sync;
    bool may_alter;
    bool created;
};

static bool carry_out(struct db *db, void *arg, tide_error *err) {
    struct order *order = arg;
    SCOPED(survey) survey = {.db = db, .lease = order->lease, .sync = order->sync};
    if (!look(&survey, err))
        return false;
    if (json_object_size(survey.present) > 0)
        return !order->may_alter || align(&survey, err);
    order->created = true;
    return create(&survey, err) && align(&survey, err);
}

bool target_create(const struct lease *lease, const struct sync *sync, bool *created,
                   tide_error *err) {
    struct order order = {.lease = lease, .sync = sync};
    bool done = lease_transact(lease, carry_out, &order, err);
    *created = order.created;
    return done;
}

bool target_align(const struct lease *lease, const struct sync *sync, tide_error *err) {
    return lease_transact(lease, carry_out,
                          &(struct order){.lease = lease, .sync = sync, .may_alter = true}, err);
}

static bool find_table(const struct lease *lease, bool *found, tide_error *err) {
    SCOPED(db) *db = data_connection(lease->env, err);
    json_auto_t *names =
        db ? read_names(db, db_pool_dialect(env_data(lease->env)), lease->table, err) : NULL;
    *found = json_object_get(names, "payload_hash") != NULL;
    return names != NULL;
}

bool target_remove_rows(const struct lease *lease, struct batch *batch, tide_error *err) {
    if (!batch->has_rows)
        return true;
    FREED char *table = mem_format("`%s`", lease->table);
    bool found = false;
    if (!find_table(lease, &found, err) ||
        (found && !chunks_delete(lease, table, batch->id, err)) ||
        lease_exec(lease, "UPDATE sync_runs SET has_rows = 0 WHERE sync_run_id = ?",
                   DB_ARGS(db_int(batch->id)), err) < 0)
        return false;
    batch->has_rows = false;
    return true;
}
