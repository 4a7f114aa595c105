#include "jobs/sqltask/express.h"

#include <string.h>

#include "jobs/sqltask/fuse.h"
#include "jobs/sqltask/statement.h"
#include "jobs/sqltask/steps.h"
#include "sql/bulk.h"

enum {
    /* For a group's statements. It begins none in the second half, so one that is cut off is slow.
     */
    PATIENCE_MS = 100,
    WARY_PATIENCE_MS = 30, /* Just after a slow task, since they seldom come alone. */
    QUICK_MS = 5,          /* For a statement, on average. */
};

static const struct shelf shelves[] = {
    {TASK_WAITING, false}, {TASK_WAITING, true}, {TASK_FAILED, false}, {TASK_FAILED, true}};

struct member {
    struct sql_task task;
    bool goes_alone;
    enum task_outcome outcome;
};

struct group {
    struct express *express;
    struct fuse *fuse;
    struct db *db;
    int64_t now_ms;
    struct db_rows *rows[COUNT_OF(shelves)];
    struct member *members;
    size_t count;
    size_t done; /* The members that have had their turn. */
};

static void group_drop(struct group *group) {
    db_drop(&group->db);
    for (size_t i = 0; i < COUNT_OF(shelves); i++)
        db_rows_free(group->rows[i]);
    free(group->members);
}

/* The shelves take turns to be first, so that a flood of new tasks starves no retry. */
static bool gather(struct group *group, tide_error *err) {
    const struct express *express = group->express;
    group->members = mem_array(express->limit, sizeof *group->members);
    for (size_t i = 0; i < COUNT_OF(shelves) && group->count < express->limit; i++) {
        struct task_pick pick = {.shelf = shelves[(express->first_shelf + i) % COUNT_OF(shelves)],
                                 .now_ms = group->now_ms,
                                 .limit = express->limit - group->count};
        if (!(group->rows[i] = sql_task_pick(express->source, group->db, &pick, err)))
            return false;
        while (db_next(group->rows[i]))
            group->members[group->count++].task = sql_task_read(group->rows[i]);
    }
    return true;
}

static bool try_member(struct group *group, struct member *member, tide_error *err) {
    const struct datasource *source = group->express->source;
    /* A task that changes other tasks would do so behind the group's back. */
    member->goes_alone =
        steps_are_in(member->task.params) || strcasestr(member->task.sql, "sql_retry_record");
    if (member->goes_alone)
        return true;
    json_auto_t *params = statement_read_json(member->task.params, err);
    int64_t matched = 0;
    if (!params ||
        statement_run(source, group->db, member->task.sql, params, &matched, err) != STATEMENT_DONE)
        return false;
    member->outcome = matched > 0 ? OUTCOME_SUCCEEDED : OUTCOME_UNMATCHED;
    return matched > 0 || !source->config->require_rows ||
           tide_fail(err, TIDE_FAILED, TASK_UNMATCHED_NOTE);
}

/* On failure the member to blame is the next after those that are done. */
static bool try_members(struct group *group, struct express_news *news, tide_error *err) {
    int64_t began_ms = clock_monotonic_ms(clock_system());
    int64_t spent_ms = 0;
    int64_t patience_ms = group->express->met_slow_task ? WARY_PATIENCE_MS : PATIENCE_MS;
    if (!fuse_light(group->fuse, patience_ms, err))
        return false;
    do {
        if (!try_member(group, &group->members[group->done], err))
            return false;
        spent_ms = clock_monotonic_ms(clock_system()) - began_ms;
    } while (++group->done < group->count && spent_ms < patience_ms / 2);
    if (!fuse_snuff(group->fuse)) {
        group->done--;
        return tide_fail(err, TIDE_CANCELLED, "the group took too long");
    }
    news->is_behind = spent_ms > QUICK_MS * (int64_t)group->done;
    return true;
}

static const char *note_on(const struct member *member) {
    return member->outcome == OUTCOME_UNMATCHED ? TASK_UNMATCHED_NOTE : NULL;
}

static bool record_members(struct group *group, tide_error *err) {
    SCOPED(db_batch) ids = {0};
    bool recorded = true;
    for (size_t i = 0; recorded && i < group->done; i++) {
        const struct member *member = &group->members[i];
        const struct sql_task *task = &member->task;
        if (member->goes_alone)
            recorded = sql_task_park(group->db, task, group->now_ms, err);
        else if (member->outcome == OUTCOME_SUCCEEDED)
            db_batch_add(&ids, DB_ARGS(db_int(task->id)));
        else
            recorded = sql_task_record(group->db, task, member->outcome, note_on(member),
                                       group->now_ms, err);
    }
    return recorded &&
           sql_task_record_successes(group->db, db_batch_args(&ids), group->now_ms, err);
}

static void report(const struct group *group, struct express_news *news) {
    for (size_t i = 0; i < group->done; i++) {
        const struct member *member = &group->members[i];
        news->set_aside += member->goes_alone;
        news->succeeded += !member->goes_alone;
        if (!member->goes_alone)
            attempts_add(group->express->attempts, &member->task, member->outcome, note_on(member));
    }
}

/* Their rows are free again, so one that now says "succeeded" may be another worker's doing. */
static void report_doubt(const struct group *group, const tide_error *cause) {
    for (size_t i = 0; i < group->done; i++)
        if (!group->members[i].goes_alone)
            attempts_add(group->express->attempts, &group->members[i].task, OUTCOME_UNCONFIRMED,
                         cause->text);
}

/* The members before `index` have just worked, so they are the next group. */
static bool expel(struct group *group, size_t index, struct express_news *news, tide_error *err) {
    db_release(TAKE(group->db));
    group->express->limit = MAX(index, 1);
    group->express->met_slow_task = err->code == TIDE_CANCELLED;
    news->set_aside = 1;
    return sql_task_set_aside(group->express->source, &group->members[index].task, err);
}

static bool commit_group(struct group *group, struct express_news *news, tide_error *err) {
    struct express *express = group->express;
    bool recorded = record_members(group, err);
    if (recorded && db_commit(group->db, err)) {
        report(group, news);
        express->limit = MIN(2 * group->done, express->batch_size);
        express->first_shelf++;
        express->met_slow_task = false;
        return true;
    }
    /* As a deferred constraint does. Any member may be the cause, and alone each will show it. */
    if (err->code == TIDE_FAILED || err->code == TIDE_CONFLICT)
        return expel(group, 0, news, err);
    if (recorded && err->code != TIDE_BUSY)
        report_doubt(group, err);
    express->limit = MAX(group->done / 2, 1);
    return false;
}

bool express_run(struct express *express, struct express_news *news, tide_error *err) {
    express->limit = express->limit ? express->limit : express->batch_size;
    *news = (struct express_news){0};
    SCOPED(fuse) fuse;
    fuse_init(&fuse, express->source->cancel);
    SCOPED(group) group = {.express = express,
                           .fuse = &fuse,
                           .db = db_acquire(express->source->pool, &fuse.signal, err)};
    if (!group.db || !db_begin(group.db, err) || !datasource_now(group.db, &group.now_ms, err))
        return false;
    if (!gather(&group, err)) {
        if (err->code != TIDE_TOO_LARGE || express->limit == 1)
            return false;
        express->limit /= 2;
        return true;
    }
    if (group.count == 0)
        return true;
    return try_members(&group, news, err) ? commit_group(&group, news, err)
                                          : expel(&group, group.done, news, err);
}
