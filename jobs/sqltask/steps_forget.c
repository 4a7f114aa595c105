/* Retention. A round goes after its markers, so that a crash between the two leaves no orphan. */
#include "base/json.h"
#include "jobs/sqltask/step_link.h"
#include "jobs/sqltask/step_marker.h"
#include "jobs/sqltask/step_round.h"

#define KEPT_MS (INT64_C(30) * 24 * 60 * 60 * 1000)

enum { ROUNDS_PER_PAGE = 200, MOST_PAGES = 100 };

static struct db_rows *read_page(const tide_env *env, const struct datasource *home,
                                 tide_error *err) {
    SCOPED(db) *db = datasource_acquire(home, err);
    return db ? step_rounds_ended(db, tide_now_ms(env) - KEPT_MS, ROUNDS_PER_PAGE, err) : NULL;
}

static bool add_datasources(json_t *names, const char *sql_params, const char *home,
                            tide_error *err) {
    SCOPED(step_plan) *plan = step_plan_read(sql_params, home, err);
    for (size_t i = 0; plan && i < plan->count; i++)
        json_put(names, plan->steps[i].datasource, json_true());
    return plan != NULL;
}

static bool forget_markers(const tide_env *env, const char *datasource, struct db_args tokens,
                           tide_error *err) {
    SCOPED(step_link) link = {0};
    if (!step_link_open(&link, env, datasource, err))
        return err->code == TIDE_INVALID; /* It has left the configuration. */
    return markers_delete(link.db, tokens, err);
}

static bool forget_page(const tide_env *env, const struct datasource *home, struct db_rows *page,
                        tide_error *err) {
    struct db_value values[ROUNDS_PER_PAGE];
    struct db_args tokens = {.values = values};
    json_auto_t *datasources = json_object();
    while (db_next(page)) {
        values[tokens.count++] = db_text(db_get_text(page, 0));
        if (!add_datasources(datasources, db_get_text(page, 1), home->name, err))
            return false;
    }
    const char *name;
    json_t *unused;
    json_object_foreach (datasources, name, unused) {
        if (!forget_markers(env, name, tokens, err))
            return tide_wrap(err, "deleting old markers in %s", name);
    }
    SCOPED(db) *db = datasource_acquire(home, err);
    return db && step_rounds_delete(db, tokens, err);
}

static bool has_rounds(const struct datasource *home, bool *kept, tide_error *err) {
    SCOPED(db) *db = datasource_acquire(home, err);
    return db && step_rounds_are_kept(db, home, kept, err);
}

bool steps_forget_old(const tide_env *env, struct datasource *home, tide_error *err) {
    bool more = false;
    if (!has_rounds(home, &more, err))
        return false;
    for (int pages = 0; more && pages < MOST_PAGES; pages++) {
        SCOPED(db_rows) *page = read_page(env, home, err);
        if (!page || (db_rows_count(page) > 0 && !forget_page(env, home, page, err)))
            return false;
        more = db_rows_count(page) == ROUNDS_PER_PAGE;
    }
    return true;
}
