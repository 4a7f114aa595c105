#include "scheduler/job_edit.h"

#include <string.h>

#include "base/json.h"
#include "base/text.h"
#include "executor/env.h"

static struct job *check_in_zone(const tide_env *env, json_t *definition, const struct zone *zone,
                                 tide_error *err) {
    SCOPED(job) *job = job_new(definition, zone, err);
    if (!job)
        return NULL;
    FREED char *params = modules_accept_params(env->host->modules, job->handler, job->params, NULL,
                                               env_zone(env), err);
    return params ? TAKE(job) : NULL;
}

struct job *job_edit_check(const tide_env *env, json_t *definition, tide_error *err) {
    return check_in_zone(env, definition, env_zone(env), err);
}

/* A job can always be paused, even one whose handler has gone. */
static struct job *check_edit(const struct job_edit *edit, json_t *definition,
                              const struct zone *zone, tide_error *err) {
    bool keeps_handler =
        !json_object_get(edit->changes, "handler") && !json_object_get(edit->changes, "params");
    if (keeps_handler && json_is_true(json_object_get(edit->changes, "paused")))
        return job_new(definition, zone, err);
    return check_in_zone(edit->env, definition, zone, err);
}

static bool reschedule(const struct job_edit *edit, const struct job *old, const struct job *job,
                       struct job_cursor *cursor, struct turn *turn, tide_error *err) {
    if (edit->resets && cursor->next_due_ms > turn->now_ms)
        *cursor = (struct job_cursor){NEVER_MS, NEVER_MS, cursor->resets + 1};
    if (!edit->is_from_file && job->schedule.exists && !job->paused &&
        fire_first_due_ms(job, cursor, turn->now_ms) == NEVER_MS) {
        FREED char *text = schedule_text(&job->schedule);
        return tide_fail(err, TIDE_INVALID, "the schedule \"%s\" has no fire to come", text);
    }
    if (old)
        fire_abandon_overdue(old, cursor, turn);
    /* The timetable starts a fixed delay once it sees that no run of the job is left. */
    bool is_delayed =
        job->schedule.kind == TRIGGER_FIXED_DELAY && lanes_find(turn->lanes, job->name);
    cursor->next_due_ms = is_delayed ? NEVER_MS : fire_first_due_ms(job, cursor, turn->now_ms);
    return true;
}

bool job_edit_apply(const struct job_edit *edit, struct job_row *row, struct turn *turn,
                    tide_error *err) {
    json_auto_t *definition = job_definition_changed(row->definition, edit->changes);
    bool keeps_zone = row->id && !edit->is_from_file;
    const struct zone *zone = keeps_zone ? zone_get(row->default_zone, err) : env_zone(edit->env);
    SCOPED(job) *job = zone ? check_edit(edit, definition, zone, err) : NULL;
    if (!job)
        return false;
    tide_error unreadable; /* Then its schedule is simply replaced. */
    SCOPED(job) *old = row->id ? job_row_parse(row, &unreadable) : NULL;
    /* A due time that still holds is kept: working it out again could lose it in a repeated hour.
     */
    bool same_times =
        old && old->paused == job->paused && schedule_equal(&old->schedule, &job->schedule);
    if ((!same_times || edit->resets) && !reschedule(edit, old, job, &row->cursor, turn, err))
        return false;
    if (!row->name)
        row->name = mem_strdup(job->name);
    mem_replace(&row->default_zone, zone_name(zone));
    json_decref(row->definition);
    row->definition = json_incref(definition);
    row->version++;
    return job_store_save(turn, row, err);
}

json_t *job_warnings(const struct job *job, int64_t now_ms) {
    const struct schedule *schedule = &job->schedule;
    if (schedule->cron)
        return cron_warnings(schedule->expression, schedule->zone, now_ms);
    json_t *warnings = json_array();
    if (schedule->exists && schedule_first(schedule, now_ms) == NEVER_MS)
        json_push(warnings, json_text("Its time has passed, so it will not fire."));
    return warnings;
}
