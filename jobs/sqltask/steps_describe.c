/* The state of each step, as its own database tells it. */
#include "base/json.h"
#include "jobs/sqltask/step_link.h"
#include "jobs/sqltask/step_marker.h"
#include "jobs/sqltask/step_round.h"

static bool find_round(const struct steps_task *task, struct step_round *round, bool *succeeded,
                       tide_error *err) {
    SCOPED(db) *db = datasource_acquire(task->home, err);
    int64_t count = 0;
    if (!db || !step_round_find(db, task, round, err) ||
        !db_query_int(db, "SELECT COUNT(*) FROM sql_retry_record WHERE id = ? AND status = 2",
                      DB_ARGS(db_int(task->id)), &count, err))
        return false;
    *succeeded = count > 0;
    return true;
}

/* One database being away is no reason to hide what the others say. */
static json_t *read_state(const tide_env *env, const char *datasource, struct marker_key key) {
    SCOPED(step_link) link = {0};
    struct marker marker;
    tide_error err;
    if (step_link_open(&link, env, datasource, &err) && marker_read(link.db, key, &marker, &err))
        return json_text(marker_state_name(marker.state));
    tide_wrap(&err, "unknown");
    return json_text(err.text);
}

json_t *steps_describe(const struct steps_task *task, tide_error *err) {
    SCOPED(step_round) round = {0};
    bool succeeded = false;
    if (!find_round(task, &round, &succeeded, err))
        return NULL;
    tide_error unreadable; /* The task's error_msg says so. */
    SCOPED(step_plan) *plan = round.token
                                  ? step_round_plan(task, &round, &unreadable)
                                  : step_plan_read(task->sql_params, task->home->name, &unreadable);
    json_t *steps = json_array();
    for (size_t i = 0; plan && i < plan->count; i++) {
        const struct step *step = &plan->steps[i];
        struct marker_key key = {round.token, i - i % step_plan_stride(plan)};
        json_t *row = json_object();
        json_put(row, "step", json_integer((json_int_t)i + 1));
        json_put(row, "datasource", json_text(step->datasource));
        json_put(row, "state",
                 round.token
                     ? read_state(task->env, step->datasource, key)
                     : json_text(marker_state_name(succeeded ? MARKER_COMMITTED : MARKER_NONE)));
        json_put(row, "sql", json_text(step->action.sql));
        json_push(steps, row);
    }
    return steps;
}
