#include "scheduler/chain.h"

#include "base/buf.h"
#include "base/json.h"
#include "base/text.h"

bool chain_follows(const struct job *follower, const char *parent) {
    for (size_t i = 0; i < json_array_size(follower->after); i++)
        if (text_equal(json_string_value(json_array_get(follower->after, i)), parent))
            return true;
    return false;
}

/* A follower's row for itself says that it has been started for that day. */
static bool mark(struct db *db, const struct job *follower, int64_t day, const char *name,
                 json_t *marked, tide_error *err) {
    if (json_object_get(marked, name))
        return true;
    json_put(marked, name, json_true());
    return db_insert_rows(db, "job_chain", "follower, day_number, job",
                          DB_ARGS(db_text(follower->name), db_int(day), db_text(name)), err);
}

static json_t *read_marks(struct db *db, const struct job *follower, int64_t day, tide_error *err) {
    SCOPED(db_rows) *rows =
        db_query(db, "SELECT job FROM job_chain WHERE follower = ? AND day_number = ?",
                 DB_ARGS(db_text(follower->name), db_int(day)), err);
    json_t *marked = rows ? json_object() : NULL;
    while (rows && db_next(rows))
        json_put(marked, db_get_text(rows, 0), json_true());
    return marked;
}

bool chain_advance(const struct job *follower, const struct run *succeeded, struct turn *turn,
                   tide_error *err) {
    int64_t day = job_day_of(follower, succeeded->due_ms);
    json_auto_t *marked = read_marks(turn->db, follower, day, err);
    if (!marked || !mark(turn->db, follower, day, succeeded->job, marked, err))
        return false;
    for (size_t i = 0; i < json_array_size(follower->after); i++)
        if (!json_object_get(marked, json_string_value(json_array_get(follower->after, i))))
            return true;
    if (follower->paused || json_object_get(marked, follower->name))
        return true;
    /* It queues whatever its block policy: each day is started only once. */
    struct run *run = job_new_run(follower, follower->params, TRIGGER_AFTER, succeeded->due_ms);
    turn_submit(turn, run, &(struct lane_rules){.queue_limit = follower->rules.queue_limit});
    return !run_is_live(run) || mark(turn->db, follower, day, follower->name, marked, err);
}

void chain_add(json_t *graph, const struct job *job) {
    json_put(graph, job->name, job->after ? json_incref(job->after) : json_array());
}

void chain_add_row(json_t *graph, const struct job_row *row) {
    tide_error unreadable; /* Then it follows nothing. */
    SCOPED(job) *job =
        json_object_get(row->definition, "after") ? job_row_parse(row, &unreadable) : NULL;
    json_put(graph, row->name, job && job->after ? json_incref(job->after) : json_array());
}

static const char *parent_at(const json_t *graph, const char *name, size_t index) {
    return json_string_value(json_array_get(json_object_get(graph, name), index));
}

/* Breadth first, so a long chain needs no deep stack. `reached` maps each job to the one before. */
static bool find_cycle(const json_t *graph, const char *name, json_t *reached) {
    json_auto_t *queue = json_pack("[s]", name);
    for (size_t next = 0; next < json_array_size(queue); next++) {
        json_t *job = json_array_get(queue, next);
        const char *parent = NULL;
        for (size_t i = 0; (parent = parent_at(graph, json_string_value(job), i)); i++) {
            if (json_object_get(reached, parent))
                continue;
            json_put(reached, parent, json_incref(job));
            json_push(queue, json_text(parent));
        }
    }
    return json_object_get(reached, name) != NULL;
}

bool chain_check(const json_t *graph, const char *name, tide_error *err) {
    const char *parent = NULL;
    for (size_t i = 0; (parent = parent_at(graph, name, i)); i++)
        if (!json_object_get(graph, parent))
            return tide_fail(err, TIDE_INVALID, "after: no job is named \"%s\"", parent);
    json_auto_t *reached = json_object();
    if (!parent_at(graph, name, 0) || !find_cycle(graph, name, reached))
        return true;
    SCOPED(buf) cycle = {0};
    const char *job = name;
    do {
        buf_printf(&cycle, "%s -> ", job);
        job = json_get_text(reached, job);
    } while (!text_equal(job, name));
    return tide_fail(err, TIDE_INVALID, "after: makes a cycle, %s%s", buf_text(&cycle), name);
}
