#include "scheduler/transfer/yaml_jobs.h"

#include <string.h>

#include "base/field_parse.h"
#include "base/json.h"
#include "base/text.h"
#include "conf/conf.h"
#include "conf/yaml_json.h"
#include "conf/yaml_write.h"
#include "executor/env.h"
#include "scheduler/transfer/batch.h"
#include "scheduler/transfer/definition.h"

enum { PAGE_JOBS = 500 };

#define INPUT(member) TIDE_FIELD(struct yaml_input, member)
#define FILE_HELP "YAML with a list `jobs`, as from `jobs export`"
#define FILE_FIELD \
    INPUT(file), .format = TIDE_FILE, .required = true, .max = CONF_SIZE_LIMIT, .help = FILE_HELP
const tide_field yaml_diff_fields[] = {
    {FILE_FIELD},
    {INPUT(partial), .help = "Ignore the jobs that the file does not name"},
    {0},
};
const tide_field yaml_apply_fields[] = {
    {FILE_FIELD},
    {INPUT(dry_run), .help = "Say what would change, and change nothing"},
    {0},
};

struct export {
    const tide_env *env;
    json_t *jobs;
};

/* Parameters may also be the text of an object, which serves for what YAML cannot hold. */
static bool export_row(const struct job_row *row, void *arg, UNUSED tide_error *err) {
    struct export *export = arg;
    json_t *definition = definition_of_row(row, env_zone(export->env));
    json_t *params = json_object_get(definition, "params");
    json_auto_t *document = json_pack("{s[O]}", "jobs", definition);
    if (params && !yaml_can_write(document)) {
        FREED char *text = json_write(params);
        json_put(definition, "params", json_text(text));
    }
    json_push(export->jobs, definition);
    return true;
}

json_t *yaml_jobs_export(const tide_env *env, UNUSED const void *input, tide_error *err) {
    json_auto_t *document = json_pack("{s[]}", "jobs");
    struct export export = {env, json_object_get(document, "jobs")};
    SCOPED(db) *db = env_acquire_store(env, err);
    for (size_t count = 0; db && count == json_array_size(export.jobs); count += PAGE_JOBS) {
        const char *last =
            count ? json_get_text(json_array_get(export.jobs, count - 1), "name") : "";
        if (!job_store_each_named(db, last, PAGE_JOBS, export_row, &export, err))
            return NULL;
    }
    FREED char *yaml = yaml_write(document);
    return db ? json_pack("{sI ss}", "count", (json_int_t)json_array_size(export.jobs), "yaml",
                          yaml)
              : NULL;
}

/* A file beside the store. */
struct comparison {
    const struct yaml_input *input;
    bool is_diff;
    struct buf text;
    json_t *wanted; /* Name -> normal definition, in the file's order. */
    json_t *changes, *warnings;
    char *summary;
};

static void comparison_drop(struct comparison *it) {
    buf_drop(&it->text);
    json_decref(it->wanted);
    json_decref(it->changes);
    json_decref(it->warnings);
    free(it->summary);
}

/* For an error that starts with a path in the file. */
static bool blame(const struct comparison *it, tide_error *err) {
    size_t line = yaml_json_line_of(&it->text, err->text);
    return line ? tide_wrap(err, "line %zu", line) : false;
}

static bool blame_entry(const struct comparison *it, size_t index, tide_error *err) {
    if (tide_code_exit_status(err->code) == EXIT_FAILURE) /* The database's fault. */
        return false;
    tide_fail(err, err->code, "jobs[%zu].%s", index, err->text);
    return blame(it, err);
}

struct document {
    tide_list jobs;
};

static const tide_field document_fields[] = {
    {TIDE_FIELD(struct document, jobs), .required = true, .max = BATCH_MOST_JOBS,
     .table = TIDE_TABLE(struct job_definition, job_fields)},
    {0},
};

static bool read_file(struct comparison *it, tide_error *err) {
    buf_add_text(&it->text, it->input->file);
    size_t line = 0;
    json_auto_t *root = yaml_json_read(&it->text, YAML_FROM_REQUEST, &line, err);
    if (!root)
        return tide_wrap(err, "line %zu", line);
    FIELDS struct document *checked =
        field_parse((tide_table)TIDE_TABLE(struct document, document_fields), root, NULL, err);
    if (!checked)
        return blame(it, err);
    size_t index = 0;
    json_t *entry = NULL;
    json_array_foreach (json_object_get(root, "jobs"), index, entry) {
        json_auto_t *definition = definition_normal(entry, err);
        const char *name = json_get_text(definition, "name");
        if (name && json_object_get(it->wanted, name))
            tide_fail(err, TIDE_INVALID, "name: \"%s\" is the name of two jobs", name);
        if (!name || json_object_get(it->wanted, name))
            return blame_entry(it, index, err);
        json_put(it->wanted, name, json_incref(definition));
    }
    return true;
}

static void add_change(struct comparison *it, const char *job, const char *change,
                       const char *field, json_t *stored, json_t *wanted) {
    json_push(it->changes, json_pack("{ss ss ss? sO? sO?}", "job", job, "change", change, "field",
                                     field, "stored", stored, "file", wanted));
}

static void add_warning(struct comparison *it, const char *job, const char *lead,
                        const char *text) {
    FREED char *warning = mem_format("job \"%s\"%s: %s", job, lead, text);
    json_push(it->warnings, json_text(warning));
}

static void warn_of(struct comparison *it, const tide_env *env, json_t *definition) {
    tide_error why;
    SCOPED(job) *job = job_new(definition, env_zone(env), &why); /* The batch has taken it. */
    if (job && !job_edit_can_run(env, job, &why))
        add_warning(it, job->name, " cannot be resumed yet", why.text);
    json_auto_t *warnings = job ? job_warnings(job, tide_now_ms(env)) : NULL;
    for (size_t i = 0; job && i < json_array_size(warnings); i++)
        add_warning(it, job->name, "", json_string_value(json_array_get(warnings, i)));
}

static void compare(struct comparison *it, const struct batch *batch, const char *name,
                    json_t *wanted) {
    json_t *stored = json_object_get(batch->stored, name);
    if (json_equal(stored, wanted))
        return;
    warn_of(it, batch->env, wanted);
    if (!stored) {
        add_change(it, name, "added", NULL, NULL, NULL);
        return;
    }
    json_auto_t *either = json_overlaid(stored, wanted);
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (either, key, value)
        if (!definitions_agree(stored, wanted, key))
            add_change(it, name, "changed", key, json_object_get(stored, key),
                       json_object_get(wanted, key));
}

static void summarise(struct comparison *it, const struct batch *batch) {
    size_t others = 0;
    const char *name = NULL;
    json_t *stored = NULL;
    json_object_foreach (batch->stored, name, stored) {
        if (it->input->partial || json_object_get(it->wanted, name))
            continue;
        others++;
        if (it->is_diff)
            add_change(it, name, "not in the file", NULL, NULL, NULL);
    }
    FREED char *counts = batch_summary(batch, json_object_size(it->wanted), it->input->dry_run);
    it->summary = others ? mem_format("%s Not in the file, and left alone: %zu.", counts, others)
                         : TAKE(counts);
}

static bool plan(struct batch *batch, void *arg, tide_error *err) {
    struct comparison *it = arg;
    size_t index = 0;
    const char *name = NULL;
    json_t *wanted = NULL;
    json_object_foreach (it->wanted, name, wanted) {
        if (!batch_add(batch, wanted, (tide_time){0}, err))
            return blame_entry(it, index, err);
        compare(it, batch, name, wanted);
        index++;
    }
    index = 0;
    json_object_foreach (it->wanted, name, wanted) {
        if (!batch_check(batch, name, err))
            return blame_entry(it, index, err);
        index++;
    }
    summarise(it, batch);
    return true;
}

static json_t *compare_file(const tide_env *env, const struct yaml_input *input, bool is_diff,
                            tide_error *err) {
    SCOPED(comparison) it = {.input = input,
                             .is_diff = is_diff,
                             .wanted = json_object(),
                             .changes = json_array(),
                             .warnings = json_array()};
    if (!read_file(&it, err) || !batch_run(env, is_diff || input->dry_run, plan, NULL, &it, err))
        return NULL;
    json_t *reply = json_pack("{sO ss sO}", "changes", it.changes, "summary", it.summary,
                              "warnings", it.warnings);
    if (is_diff)
        json_put(reply, "ok", json_boolean(json_array_size(it.changes) == 0));
    else
        json_put(reply, "dry_run", json_boolean(input->dry_run));
    return reply;
}

json_t *yaml_jobs_diff(const tide_env *env, const void *input, tide_error *err) {
    return compare_file(env, input, true, err);
}

json_t *yaml_jobs_apply(const tide_env *env, const void *input, tide_error *err) {
    return compare_file(env, input, false, err);
}
