#include "scheduler/remote/roster.h"

#include "base/json.h"
#include "executor/env.h"
#include "executor/run.h"

enum { MOST_ROWS = 10000 };

/* `place` is 0 for an executor that registered, and counts from 1 in a fixed list. */
const char *const roster_migrations[] = {
    "CREATE TABLE xxl_executor ("
    " appname VARCHAR(64) NOT NULL, place INT NOT NULL, address VARCHAR(255) NOT NULL,"
    " seen_at {time_ms}, PRIMARY KEY (appname, place, address)) {table}",

    NULL,
};

json_t *roster_addresses(struct db *db, const struct xxl_config *config, const char *group,
                         int64_t now_ms, tide_error *err) {
    json_auto_t *fixed = json_array();
    const struct xxl_group *in_file = xxl_find_group(config, group);
    for (size_t i = 0; in_file && i < in_file->addresses.count; i++)
        json_push(fixed, json_text(in_file->addresses.items[i]));
    if (json_array_size(fixed) > 0)
        return json_incref(fixed);

    SCOPED(db_rows) *rows =
        db_query(db,
                 "SELECT place, address FROM xxl_executor"
                 " WHERE appname = ? AND (place > 0 OR seen_at > ?) ORDER BY place, address",
                 DB_ARGS(db_text(group), db_millis(now_ms - ROSTER_EXPIRY_MS)), err);
    if (!rows)
        return NULL;
    json_auto_t *registered = json_array();
    while (db_next(rows))
        json_push(db_get_int(rows, 0) > 0 ? fixed : registered, json_text(db_get_text(rows, 1)));
    return json_incref(json_array_size(fixed) > 0 ? fixed : registered);
}

static json_t *describe(const char *group, const char *address, const char *source, bool in_use,
                        json_t *seen_at) {
    return json_pack("{so so ss sb so}", "group", json_text(group), "address", json_text(address),
                     "source", source, "in_use", in_use, "seen_at", seen_at);
}

static void describe_file(json_t *all, const struct xxl_config *config) {
    const struct xxl_group *groups = config->groups.items;
    for (const struct xxl_group *group = groups; group < groups + config->groups.count; group++)
        for (size_t i = 0; i < group->addresses.count; i++)
            json_push(all,
                      describe(group->name, group->addresses.items[i], "file", true, json_null()));
}

json_t *roster_describe(struct db *db, const tide_env *env, tide_error *err) {
    const struct xxl_config *config = xxl_config_of(env);
    SCOPED(db_rows) *rows = db_query(
        db,
        "SELECT appname, address, place, seen_at, (SELECT MAX(place) FROM xxl_executor AS other"
        " WHERE other.appname = one.appname) FROM xxl_executor AS one"
        " ORDER BY appname, place, address",
        DB_NO_ARGS, err);
    if (!rows)
        return NULL;
    json_t *all = json_array();
    describe_file(all, config);
    while (db_next(rows)) {
        const struct xxl_group *in_file = xxl_find_group(config, db_get_text(rows, 0));
        bool is_fixed = db_get_int(rows, 2) > 0;
        bool is_fresh = db_get_ms(rows, 3) > tide_now_ms(env) - ROSTER_EXPIRY_MS;
        bool in_use = !(in_file && in_file->addresses.count > 0) &&
                      (is_fixed || (is_fresh && db_get_int(rows, 4) == 0));
        json_push(all, describe(db_get_text(rows, 0), db_get_text(rows, 1),
                                is_fixed ? "import" : "registration", in_use,
                                run_time_json(db_get_ms(rows, 3), env_zone(env))));
    }
    return all;
}

/* One that has gone silent is still shown for a day, for whoever wonders where it went. */
static bool make_room(struct db *db, int64_t now_ms, tide_error *err) {
    int64_t count = 0;
    return db_exec(db, "DELETE FROM xxl_executor WHERE seen_at < ?",
                   DB_ARGS(db_millis(now_ms - DAY_MS)), err) >= 0 &&
           db_query_int(db, "SELECT COUNT(*) FROM xxl_executor", DB_NO_ARGS, &count, err) &&
           (count < MOST_ROWS ||
            tide_fail(err, TIDE_TOO_LARGE, "%d executors are registered already", MOST_ROWS));
}

static bool insert(struct db *db, const char *group, int64_t place, const char *address,
                   int64_t seen_ms, tide_error *err) {
    return db_insert_rows(
        db, "xxl_executor", "appname, place, address, seen_at",
        DB_ARGS(db_text(group), db_int(place), db_text(address), db_millis(seen_ms)), err);
}

bool roster_register(struct db *db, const char *group, const char *address, int64_t now_ms,
                     tide_error *err) {
    int64_t renewed = db_exec(
        db, "UPDATE xxl_executor SET seen_at = ? WHERE appname = ? AND place = 0 AND address = ?",
        DB_ARGS(db_millis(now_ms), db_text(group), db_text(address)), err);
    return renewed > 0 || (renewed == 0 && make_room(db, now_ms, err) &&
                           insert(db, group, 0, address, now_ms, err));
}

bool roster_remove(struct db *db, const char *group, const char *address, tide_error *err) {
    return db_exec(db, "DELETE FROM xxl_executor WHERE appname = ? AND place = 0 AND address = ?",
                   DB_ARGS(db_text(group), db_text(address)), err) >= 0;
}

bool roster_fix(struct db *db, const char *group, const json_t *addresses, tide_error *err) {
    if (db_exec(db, "DELETE FROM xxl_executor WHERE appname = ? AND place > 0",
                DB_ARGS(db_text(group)), err) < 0)
        return false;
    for (size_t i = 0; i < json_array_size(addresses); i++)
        if (!insert(db, group, (int64_t)i + 1, json_string_value(json_array_get(addresses, i)),
                    NEVER_MS, err))
            return false;
    return true;
}
