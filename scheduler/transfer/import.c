#include "scheduler/transfer/import.h"

#include <inttypes.h>

#include "base/field_parse.h"
#include "base/json.h"
#include "base/scan.h"
#include "base/text.h"
#include "executor/audit.h"
#include "executor/env.h"
#include "scheduler/remote/roster.h"
#include "scheduler/transfer/batch.h"
#include "scheduler/transfer/definition.h"
#include "scheduler/transfer/groups.h"
#include "scheduler/transfer/import_store.h"
#include "scheduler/transfer/naming.h"
#include "scheduler/transfer/scripts.h"
#include "scheduler/transfer/settle.h"

#define URL_VARIABLE "TIDEMARK_XXL_DATABASE"

#define INPUT(member) TIDE_FIELD(struct import_input, member)
const tide_field xxl_import_fields[] = {
    {INPUT(url), .format = TIDE_SECRET,
     .help = "mysql://user:password@host:3306/xxl_job, if not in " URL_VARIABLE},
    {INPUT(dry_run), .help = "Make the report, and change nothing"},
    {INPUT(start), .help = "Start the jobs that are started in xxl-job; stop its admin first"},
    {INPUT(keep_executors), .help = "Leave a job on its executors although we have its handler"},
    {INPUT(overwrite), .help = "Undo what has been edited here since the last import"},
    {INPUT(zone), .help = "The admin's time zone, if not the configured one"},
    {INPUT(xxl_version),
     .help = "The admin's version, such as 2.4.1: they differ over L and W days"},
    {INPUT(scripts), .format = TIDE_PATH,
     .help = "A folder to write GLUE scripts to, with the section that names them"},
    {0},
};

struct import {
    const struct import_input *input;
    struct draft_rules rules;
    struct draft *drafts; /* One for each of the source's jobs. */
    struct witness witness;
    json_t *old_jobs, *old_groups; /* The records that earlier imports left, */
    json_t *new_jobs, *new_groups; /* and this one's. A group's is its addresses. */
    json_t *to_fix;                /* Those of `new_groups` that go to the roster. */
    json_t *report;
};

static void import_drop(struct import *import) {
    for (size_t i = 0; i < import->rules.source->jobs.count; i++)
        draft_drop(&import->drafts[i]);
    free(import->drafts);
    json_t *held[] = {import->old_jobs,   import->old_groups, import->new_jobs,
                      import->new_groups, import->to_fix,     import->report};
    for (size_t i = 0; i < COUNT_OF(held); i++)
        json_decref(held[i]);
}

static void report(struct import *import, const char *section, json_t *entry) {
    json_push(json_object_get(import->report, section), entry);
}

/* `about` is NULL for the import as a whole. */
static void report_notes(struct import *import, const char *about, json_t *notes) {
    for (size_t i = 0; i < json_array_size(notes); i++) {
        json_auto_t *subject = json_pack("{so}", "about", json_text(about));
        report(import, "notes", json_overlaid(subject, json_array_get(notes, i)));
    }
}

static void report_job(struct import *import, const struct batch *batch, const struct draft *draft,
                       json_t *definition) {
    json_t *script = json_object_get(definition, "script");
    json_t *cron = json_object_get(definition, "cron");
    report(import, "jobs",
           json_pack(
               "{sI sO ss sb sb sO? sO? sO? sO}", "xxl_id", (json_int_t)draft->job->id, "name",
               json_object_get(definition, "name"), "change", batch_effect(batch, definition),
               "paused", definition_is_paused(definition), "started_in_xxl",
               draft->job->trigger_status != 0, "executor", json_object_get(definition, "executor"),
               "handler", script ? script : json_object_get(definition, "handler"), "schedule",
               cron ? cron : json_object_get(definition, "fixed_rate"), "definition", definition));
    report_notes(import, json_get_text(definition, "name"), draft->notes);
}

static bool blame_job(const struct draft *draft, tide_error *err) {
    return tide_wrap(err, "nothing was imported: xxl-job's job %" PRId64 ", here \"%s\"",
                     draft->job->id, json_get_text(draft->definition, "name"));
}

static bool plan_job(struct import *import, struct batch *batch, struct draft *draft,
                     tide_error *err) {
    const char *name = json_get_text(draft->definition, "name");
    json_t *said_before = json_object_get(json_object_get(import->old_jobs, name), "said");
    SCOPED(merge) outcome = {0};
    if (!settle_draft(draft, &import->rules, json_object_get(batch->stored, name), said_before,
                      &import->witness, &outcome, err) ||
        !batch_add(batch, outcome.definition, source_next_due(draft->job), err))
        return blame_job(draft, err);
    json_put(import->new_jobs, name, naming_record(draft, outcome.said));
    report_job(import, batch, draft, outcome.definition);
    return true;
}

/* Addresses are fixed again only when xxl-job's have changed, so `executors unfix` lasts. */
static void plan_group(struct import *import, const struct source_group *group) {
    FREED char *name = groups_name(import->rules.source, group->id);
    json_auto_t *notes = json_array();
    json_t *addresses = groups_addresses(group, name, xxl_config_of(import->rules.env), notes);
    json_t *before = json_object_get(import->old_groups, name);
    size_t count = json_array_size(addresses);
    bool is_news = import->input->overwrite || !json_equal(before, addresses);
    if (is_news && count + json_array_size(before) > 0) {
        json_put(import->to_fix, name, json_incref(addresses));
        note_add(notes, "group",
                 count ? "It is fixed to xxl-job's list of %zu: see `executors list`."
                       : "It no longer has fixed addresses.",
                 count);
    }
    json_put(import->new_groups, name, addresses);
    report(import, "groups",
           json_pack("{ss sI}", "name", name, "fixed_addresses", (json_int_t)count));
    report_notes(import, name, notes);
}

static void report_leftovers(struct import *import) {
    const char *name = NULL;
    json_t *record = NULL;
    json_object_foreach (import->old_jobs, name, record) {
        json_auto_t *notes = json_array();
        if (!json_object_get(import->new_jobs, name))
            note_add(notes, "gone",
                     "It was imported earlier, is not in this database, and is left as it is.");
        report_notes(import, name, notes);
    }
}

/* Every job would fire hours off, so it takes a --zone to start them against the evidence. */
static bool check_zone(struct import *import, tide_error *err) {
    if (witness_trusts_zone(&import->witness, err))
        return true;
    report(import, "warnings", json_text(err->text));
    return !import->input->start || import->rules.zone || tide_wrap(err, "nothing was imported");
}

static void summarise(struct import *import, const struct batch *batch) {
    json_t *jobs = json_object_get(import->report, "jobs");
    size_t running = 0;
    size_t left_behind = 0;
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        bool paused = definition_is_paused(json_array_get(jobs, i));
        running += !paused;
        left_behind += paused && import->drafts[i].job->trigger_status != 0;
    }
    FREED char *counts = batch_summary(batch, json_array_size(jobs), import->input->dry_run);
    FREED char *summary =
        mem_format("Started here: %zu. Started in xxl-job but paused here: %zu. %s", running,
                   left_behind, counts);
    json_put(import->report, "summary", json_text(summary));
}

static bool plan(struct batch *batch, void *arg, tide_error *err) {
    struct import *import = arg;
    const struct source *source = import->rules.source;
    if (!(import->old_jobs = import_store_load(batch->db, IMPORT_JOB, err)) ||
        !(import->old_groups = import_store_load(batch->db, IMPORT_GROUP, err)))
        return false;
    naming_assign(import->drafts, &import->rules, batch->stored, import->old_jobs);
    for (size_t i = 0; i < source->jobs.count; i++)
        if (!plan_job(import, batch, &import->drafts[i], err))
            return false;
    for (size_t i = 0; i < source->jobs.count; i++)
        if (!batch_check(batch, json_get_text(import->drafts[i].definition, "name"), err))
            return blame_job(&import->drafts[i], err);
    for (size_t i = 0; i < source->groups.count; i++)
        plan_group(import, (const struct source_group *)source->groups.items + i);
    report_leftovers(import);
    summarise(import, batch);
    return check_zone(import, err);
}

static bool record(struct turn *turn, void *arg, tide_error *err) {
    struct import *import = arg;
    const char *group = NULL;
    json_t *addresses = NULL;
    json_object_foreach (import->to_fix, group, addresses)
        if (!roster_fix(turn->db, group, addresses, err) ||
            !audit_write(turn, import->rules.env, group, json_object_get(import->old_groups, group),
                         addresses, err))
            return false;
    return import_store_save(turn->db, IMPORT_JOB, import->new_jobs, import->old_jobs, err) &&
           import_store_save(turn->db, IMPORT_GROUP, import->new_groups, import->old_groups, err);
}

static bool write_scripts(struct import *import, tide_error *err) {
    const struct import_input *input = import->input;
    json_auto_t *notes = json_array();
    if (input->scripts && !input->dry_run &&
        !scripts_write(import->rules.source, input->scripts, notes, err))
        return tide_wrap(err, "nothing was imported: scripts");
    report_notes(import, NULL, notes);
    return true;
}

static json_t *import_source(const struct import_input *input, struct draft_rules rules,
                             tide_error *err) {
    const struct source_job *jobs = rules.source->jobs.items;
    SCOPED(import) import = {
        .input = input,
        .rules = rules,
        .drafts = mem_array(rules.source->jobs.count, sizeof(struct draft)),
        .new_jobs = json_object(),
        .new_groups = json_object(),
        .to_fix = json_object(),
        .report = json_pack("{sb s[] s[] s[] s[]}", "dry_run", input->dry_run, "jobs", "groups",
                            "notes", "warnings"),
    };
    for (size_t i = 0; i < rules.source->jobs.count; i++)
        import.drafts[i] = draft_new(&rules, &jobs[i]);
    bool is_done = write_scripts(&import, err) &&
                   batch_run(rules.env, input->dry_run, plan, record, &import, err);
    return is_done ? json_incref(import.report) : NULL;
}

static bool read_version(const char *version, enum quartz *quartz, tide_error *err) {
    int major = 0;
    int minor = 0;
    scan_word(&version, "v");
    if (!scan_digits(&version, 1, 2, &major) || !scan_word(&version, ".") ||
        !scan_digits(&version, 1, 2, &minor))
        return tide_fail(err, TIDE_INVALID, "xxl_version: must be such as 2.4.1 or 3.2");
    int release = major * 100 + minor;
    *quartz = release < 301 ? QUARTZ_OLD : release < 304 ? QUARTZ_MID : QUARTZ_NEW;
    return true;
}

static bool read_rules(const struct import_input *input, struct draft_rules *rules,
                       tide_error *err) {
    rules->keeps_executors = input->keep_executors;
    rules->starts = input->start;
    rules->overwrites = input->overwrite;
    if (input->zone && !(rules->zone = zone_get(input->zone, err)))
        return tide_wrap(err, "zone");
    return !input->xxl_version || read_version(input->xxl_version, &rules->quartz, err);
}

json_t *import_xxl(const tide_env *env, const void *values, tide_error *err) {
    const struct import_input *input = values;
    const char *url = input->url ? input->url : getenv(URL_VARIABLE);
    if (!url) {
        tide_fail(err, TIDE_INVALID, "url: is required, as an argument or in " URL_VARIABLE);
        return NULL;
    }
    struct draft_rules rules = {.env = env};
    FIELDS struct source *source =
        read_rules(input, &rules, err) ? source_load(url, env_cancel(env), err) : NULL;
    if (!source)
        return NULL;
    rules.source = source;
    if (!input->xxl_version)
        rules.quartz = source->quartz;
    return import_source(input, rules, err);
}
