/* The database does the comparing. In its SQL, `x` is a row of one batch and `y` of the other. */
#include "jobs/dingtalk/diff.h"

#include <inttypes.h>

#include "base/text.h"
#include "executor/data.h"
#include "jobs/dingtalk/payload.h"
#include "jobs/dingtalk/review.h"
#include "jobs/dingtalk/target.h"

const tide_field diff_fields[] = {
    {BATCH_ID_FIELD(struct diff_input, from, "The earlier batch")},
    {BATCH_ID_FIELD(struct diff_input, to, "The later batch")},
    {TIDE_FIELD(struct diff_input, limit), .fallback = "100", .min = 0, .max = 10000,
     .help = "How many rows to list of each kind; all are counted"},
    {0},
};

struct diff {
    const tide_env *env;
    const struct diff_input *given;
    const char *table;
    json_t *columns; /* An array of those of target_columns. */
    struct buf x_columns, y_columns, same_key, same_values;
    json_t *reply;
};

static void diff_drop(struct diff *diff) {
    json_decref(diff->columns);
    json_decref(diff->reply);
    buf_drop(&diff->x_columns);
    buf_drop(&diff->y_columns);
    buf_drop(&diff->same_key);
    buf_drop(&diff->same_values);
}

static bool is_key(const json_t *column) {
    return json_is_true(json_object_get(column, "key"));
}

static bool read_columns(struct diff *diff, tide_error *err) {
    SCOPED(db) *db = data_connection(diff->env, err);
    json_auto_t *columns = db ? target_columns(db, diff->table, err) : NULL;
    const char *is = db_pool_dialect(env_data(diff->env)) == DB_MYSQL ? "<=>" : "IS";
    const char *key = NULL;
    json_t *column = NULL;
    json_object_foreach (columns, key, column) {
        const char *name = json_get_text(column, "name");
        json_push(diff->columns, json_incref(column));
        buf_printf(&diff->x_columns, ", x.`%s`", name);
        buf_printf(&diff->y_columns, ", y.`%s`", name);
        buf_printf(is_key(column) ? &diff->same_key : &diff->same_values, " AND y.`%s` %s x.`%s`",
                   name, is_key(column) ? "=" : is, name);
    }
    return columns != NULL;
}

/* `side` is 0 for x and 1 for y. The caller frees it. */
static char *value_at(const struct diff *diff, const struct db_rows *row, size_t side,
                      size_t index) {
    const char *text = db_get_text(row, (int)(1 + side * json_array_size(diff->columns) + index));
    const char *type = json_get_text(json_array_get(diff->columns, index), "type");
    return text && text_equal(type, "decimal") ? payload_unpadded(text) : mem_strdup(text);
}

/* Without a key, a row is known only by all of its values. */
static json_t *add_change(const struct diff *diff, const char *kind, const struct db_rows *row) {
    SCOPED(buf) key = {0};
    for (size_t i = 0, count = 0; i < json_array_size(diff->columns); i++) {
        FREED char *value = value_at(diff, row, 0, i);
        if (diff->same_key.length == 0 || is_key(json_array_get(diff->columns, i)))
            buf_printf(&key, "%s%s", count++ ? ", " : "", value ? value : "");
    }
    json_t *change = json_pack("{ss so}", "change", kind, "key", json_text(buf_text(&key)));
    json_push(json_object_get(diff->reply, "changes"), change);
    return change;
}

static void add_changed_cells(const struct diff *diff, const struct db_rows *row) {
    for (size_t i = 0; i < json_array_size(diff->columns); i++) {
        FREED char *before = value_at(diff, row, 0, i);
        FREED char *after = value_at(diff, row, 1, i);
        if (text_equal(before, after))
            continue;
        json_t *change = add_change(diff, "changed", row);
        json_put(change, "column",
                 json_text(json_get_text(json_array_get(diff->columns, i), "name")));
        json_put(change, "before", json_text(before));
        json_put(change, "after", json_text(after));
    }
}

/* `rest` is a query from its FROM, which takes the ids of x's batch and of y's. Each of its rows
 * stands for `weight` rows. */
static bool compare(struct diff *diff, const char *kind, const char *weight, const char *rest,
                    tide_error *err) {
    bool is_added = text_equal(kind, "added");
    bool is_changed = text_equal(kind, "changed");
    struct db_value x = db_int(is_added ? diff->given->to : diff->given->from);
    struct db_value y = db_int(is_added ? diff->given->from : diff->given->to);
    FREED char *count = mem_format("SELECT SUM(%s) %s", weight, rest);
    FREED char *list =
        mem_format("SELECT x.id%s%s %s ORDER BY x.id LIMIT ?", buf_text(&diff->x_columns),
                   is_changed ? buf_text(&diff->y_columns) : "", rest);
    SCOPED(db) *db = data_connection(diff->env, err);
    int64_t total = 0;
    SCOPED(db_rows) *rows = db && db_query_int(db, count, DB_ARGS(x, y), &total, err)
                                ? db_query(db, list, DB_ARGS(x, y, db_int(diff->given->limit)), err)
                                : NULL;
    while (rows && db_next(rows)) {
        if (is_changed)
            add_changed_cells(diff, rows);
        else
            add_change(diff, kind, rows);
    }
    json_put(diff->reply, kind, json_integer(total));
    return rows != NULL;
}

static bool compare_by_key(struct diff *diff, tide_error *err) {
    const char *table = diff->table;
    FREED char *alone = mem_format("FROM `%s` x WHERE x.sync_run_id = ? AND NOT EXISTS"
                                   " (SELECT 1 FROM `%s` y WHERE y.sync_run_id = ?%s)",
                                   table, table, diff->same_key.data);
    FREED char *unlike =
        mem_format("FROM `%s` x, `%s` y WHERE x.sync_run_id = ?"
                   " AND y.sync_run_id = ?%s AND NOT (1 = 1%s)",
                   table, table, diff->same_key.data, buf_text(&diff->same_values));
    return compare(diff, "added", "1", alone, err) && compare(diff, "removed", "1", alone, err) &&
           compare(diff, "changed", "1", unlike, err);
}

static bool compare_whole_rows(struct diff *diff, tide_error *err) {
    const char *table = diff->table;
    FREED char *surplus =
        mem_format("FROM (SELECT MAX(id) AS id, SUM(n) AS n FROM ("
                   "SELECT id, payload_hash, 1 AS n FROM `%s` WHERE sync_run_id = ? UNION ALL "
                   "SELECT id, payload_hash, -1 FROM `%s` WHERE sync_run_id = ?"
                   ") signed_rows GROUP BY payload_hash) g, `%s` x WHERE x.id = g.id AND g.n > 0",
                   table, table, table);
    json_put(diff->reply, "changed", json_integer(0));
    return compare(diff, "added", "g.n", surplus, err) &&
           compare(diff, "removed", "g.n", surplus, err);
}

static bool load_comparable(const tide_env *env, int64_t id, struct batch *batch, tide_error *err) {
    if (!review_load(env, id, batch, err))
        return false;
    bool is_whole = batch->status == BATCH_SUCCESS || text_equal(batch->error_code, SHRUNK);
    return (is_whole && batch->has_rows) ||
           tide_fail(err, TIDE_CONFLICT, "batch %" PRId64 " has no verified rows in %s to compare",
                     id, batch->table);
}

static json_int_t count_of(const struct diff *diff, const char *kind) {
    return json_integer_value(json_object_get(diff->reply, kind));
}

json_t *diff_batches(const tide_env *env, const void *input, tide_error *err) {
    const struct diff_input *given = input;
    SCOPED(batch) from = {0};
    SCOPED(batch) to = {0};
    if (!load_comparable(env, given->from, &from, err) ||
        !load_comparable(env, given->to, &to, err))
        return NULL;
    if (!text_equal(from.table, to.table)) {
        tide_fail(err, TIDE_INVALID, "one batch is of %s and the other of %s", from.table,
                  to.table);
        return NULL;
    }
    SCOPED(diff) diff = {env, given, from.table, json_array(),
                         .reply = json_pack("{s[]}", "changes")};
    if (!read_columns(&diff, err) ||
        !(diff.same_key.length ? compare_by_key(&diff, err) : compare_whole_rows(&diff, err)))
        return NULL;
    json_int_t added = count_of(&diff, "added");
    json_int_t removed = count_of(&diff, "removed");
    json_int_t changed = count_of(&diff, "changed");
    bool is_cut = MAX(added, MAX(removed, changed)) > given->limit;
    json_put(diff.reply, "summary",
             json_sprintf("%lld added, %lld removed, %lld changed%s", added, removed, changed,
                          is_cut ? "; a higher --limit lists more of them" : ""));
    return json_incref(diff.reply);
}
