#include "executor/child_env.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/json.h"
#include "base/secret.h"
#include "base/text.h"
#include "executor/host.h"
#include "executor/run.h"

/* Takes over `entry`, in place of any other of its name. */
static void put(struct child_env *env, char *entry) {
    size_t name_length = strcspn(entry, "=");
    for (size_t i = 0; i < env->count; i++)
        if (strncmp(env->entries[i], entry, name_length + 1) == 0) {
            free(env->entries[i]);
            env->entries[i] = entry;
            return;
        }
    env->entries = mem_resize(env->entries, env->count + 2, sizeof *env->entries);
    env->entries[env->count++] = entry;
    env->entries[env->count] = NULL;
}

/* As does a variable that the file read before a reload. */
static bool holds_secret(const char *entry) {
    SCOPED(buf) scrubbed = {0};
    buf_add_text(&scrubbed, entry);
    secret_scrub(&scrubbed);
    return text_equal(strchr(buf_text(&scrubbed), '='), "=***");
}

static bool is_inherited(const struct conf *conf, const char *entry) {
    static const char *const never_secret[] = {"PATH", "HOME", "USER",   "LOGNAME", "HOSTNAME",
                                               "LANG", "TZ",   "TMPDIR", "LC_ALL"};
    FREED char *name = mem_strndup(entry, strcspn(entry, "="));
    for (size_t i = 0; i < COUNT_OF(never_secret); i++)
        if (text_equal(name, never_secret[i]))
            return true;
    bool is_about_us = text_starts_with(name, "TIDEMARK_") || text_equal(name, "NOTIFY_SOCKET") ||
                       text_equal(name, "PWD");
    return !is_about_us && !conf_reads_variable(conf, name) && !holds_secret(entry);
}

struct child_env child_env_new(const tide_run *run, const char *const *extra) {
    const struct settings *settings = run->env->settings;
    struct child_env env = {0};
    for (char **entry = environ; entry && *entry; entry++)
        if (is_inherited(settings->conf, *entry))
            put(&env, mem_strdup(*entry));
    json_auto_t *due = run_time_json(run->due_ms, settings->zone);
    put(&env, mem_format("TIDEMARK_JOB=%s", run->job));
    put(&env, mem_format("TIDEMARK_RUN_ID=%" PRId64, run->id));
    put(&env, mem_format("TIDEMARK_FIRST_RUN_ID=%" PRId64, run->first_id));
    put(&env, mem_format("TIDEMARK_ATTEMPT=%" PRId64, run->attempt));
    put(&env, mem_format("TIDEMARK_DUE_AT=%s", json_string_value(due)));
    put(&env, mem_format("TIDEMARK_SHARD_INDEX=%" PRId64, run->shard_index));
    put(&env, mem_format("TIDEMARK_SHARD_COUNT=%" PRId64, run->shard_count));
    put(&env, mem_format("TIDEMARK_PARAMS=%s", run->params_json ? run->params_json : "{}"));
    for (; extra && *extra; extra++)
        put(&env, mem_strdup(*extra));
    return env;
}

void child_env_drop(struct child_env *env) {
    for (size_t i = 0; i < env->count; i++)
        free(env->entries[i]);
    free(env->entries);
}

const char *child_env_path(const char *const *extra) {
    const char *path = getenv("PATH");
    for (; extra && *extra; extra++)
        if (text_starts_with(*extra, "PATH="))
            path = *extra + strlen("PATH=");
    return path ? path : "/usr/local/bin:/usr/bin:/bin";
}
