#include "scheduler/transfer/settle.h"

#include "base/json.h"
#include "base/time_text.h"
#include "executor/env.h"
#include "scheduler/job_edit.h"
#include "scheduler/transfer/definition.h"

static void set_paused(json_t *definition, bool paused) {
    if (paused)
        json_put(definition, "paused", json_true());
    else
        definition_copy(definition, NULL, "paused");
}

static void review_schedule(struct draft *draft, const struct draft_rules *rules,
                            const struct job *job, struct witness *witness) {
    json_auto_t *warnings = job_warnings(job, tide_now_ms(rules->env));
    for (size_t i = 0; i < json_array_size(warnings); i++)
        note_add(draft->notes, "schedule", "%s", json_string_value(json_array_get(warnings, i)));
    if (!witness_hear(witness, job, draft->job))
        note_add(draft->notes, "schedule",
                 "xxl-job has it due at %s, which is none of its times in %s.",
                 time_iso(draft->job->trigger_next_time, job->schedule.zone).text,
                 zone_name(job->schedule.zone));
}

/* For a job that can run, and that is new or paused. */
static bool should_start(struct draft *draft, const struct draft_rules *rules,
                         const struct job *job, bool was_paused_here) {
    int64_t now_ms = tide_now_ms(rules->env);
    tide_time due = source_next_due(draft->job);
    bool has_ended = job->schedule.exists && schedule_first(&job->schedule, now_ms) == NEVER_MS;
    if (draft->job->trigger_status == 0 || draft->is_held || has_ended)
        return false;
    if (!rules->starts) {
        if (job->schedule.kind == TRIGGER_FIXED_RATE)
            note_add(
                draft->notes, "schedule",
                "An import with --start keeps it in step with xxl-job; `jobs resume` counts from then.");
        return false;
    }
    if (was_paused_here)
        note_add(draft->notes, "edit kept",
                 "It was paused here, and stays so. --overwrite starts it.");
    else if (due.given && due.ms <= now_ms)
        note_add(draft->notes, "schedule",
                 "xxl-job has not fired it since before %s. It goes on from now.",
                 time_iso(due.ms, job->schedule.zone).text);
    return !was_paused_here;
}

/* No import pauses a job that is running here, so a change that would have to is left out. */
static void keep_running(struct draft *draft, json_t *stored, json_t *said_before,
                         struct merge *outcome, const char *why) {
    note_add(draft->notes, "cannot run", "It is running here, and is left as it is: %s", why);
    struct merge as_it_was = {json_copy(stored),
                              json_copy(said_before ? said_before : outcome->said)};
    merge_drop(outcome);
    *outcome = as_it_was;
}

bool settle_draft(struct draft *draft, const struct draft_rules *rules, json_t *stored,
                  json_t *said_before, struct witness *witness, struct merge *outcome,
                  tide_error *err) {
    if (!rules->zone) /* It need be named only once. */
        definition_copy(draft->definition, said_before ? said_before : stored, "zone");
    json_auto_t *theirs = definition_normal(draft->definition, err);
    SCOPED(job) *as_theirs = theirs ? job_new(theirs, env_zone(rules->env), err) : NULL;
    if (!as_theirs)
        return false;
    review_schedule(draft, rules, as_theirs, witness);

    *outcome = merge_definitions(stored, said_before, theirs, rules->overwrites, draft->notes);
    SCOPED(job) *job = job_new(outcome->definition, env_zone(rules->env), err);
    if (!job)
        return false;
    tide_error why;
    bool can_run = job_edit_can_run(rules->env, job, &why);
    if (stored && !job->paused) {
        if (!can_run)
            keep_running(draft, stored, said_before, outcome, why.text);
        set_paused(outcome->said, false);
        return true;
    }
    if (!can_run)
        note_add(draft->notes, "cannot run", "It cannot be started yet: %s", why.text);
    bool was_paused_here =
        stored && said_before && !definition_is_paused(said_before) && !rules->overwrites;
    bool starts = can_run && should_start(draft, rules, job, was_paused_here);
    set_paused(outcome->definition, !starts);
    set_paused(outcome->said, !starts && !was_paused_here);
    return true;
}
