#include "executor/xxl/registry.h"

#include "base/json.h"
#include "base/log.h"
#include "base/text.h"
#include "executor/env.h"
#include "executor/host.h"
#include "executor/journal.h"
#include "executor/xxl/address.h"
#include "executor/xxl/admins.h"
#include "executor/xxl/xxl.h"

#define RENEW_MS (30 * SECOND_MS) /* An admin drops an entry after three of these. */
#define RETRY_MS (3 * SECOND_MS)
#define LOOK_MS 100

/* What the admins were last told. */
struct entry {
    struct tide_env env; /* Keeps the reading of the file that it came from. */
    char *address;       /* NULL: there is no entry. */
};

struct registry {
    struct http_client *client;
    char *bound; /* NULL: this is no executor. */
    struct entry entry;
    int64_t next_ms; /* Monotonic. */
    /* What the log last said of each admin, and of the address, so that only changes are logged. */
    char *said[XXL_MOST_ADMINS], *said_of_address;
};

static void entry_drop(struct entry *entry) {
    tide_env_drop(&entry->env);
    free(entry->address);
    *entry = (struct entry){0};
}

static void *start(UNUSED const tide_env *env) {
    struct registry *registry = mem_alloc(sizeof *registry);
    registry->client = http_client_new();
    return registry;
}

static void stop(void *state) {
    struct registry *registry = state;
    http_client_free(registry->client);
    entry_drop(&registry->entry);
    for (size_t i = 0; i < XXL_MOST_ADMINS; i++)
        free(registry->said[i]);
    free(registry->said_of_address);
    free(registry->bound);
    free(registry);
}

void registry_note_listening(const tide_env *env, const char *url) {
    struct registry *registry =
        env->host->states[modules_index_of(env->host->modules, &xxl_registry_module)];
    mem_replace(&registry->bound, url);
    log_info("listening for xxl-job admins on %s", url);
}

static bool is_news(char **said, const char *text) {
    bool differs = !text_equal(*said, text);
    mem_replace(said, text);
    return differs;
}

struct round {
    struct registry *registry;
    struct cancel *cancel;
    bool is_leaving;
    atomic_bool any_accepted;
};

static void tell_one(size_t admin, void *arg) {
    struct round *round = arg;
    struct registry *registry = round->registry;
    const struct xxl_config *config = xxl_config_of(&registry->entry.env);
    json_auto_t *body = json_pack("{ss so so}", "registryGroup", "EXECUTOR", "registryKey",
                                  json_text(config->executor.appname), "registryValue",
                                  json_text(registry->entry.address));
    tide_error err;
    if (admins_call(registry->client, config, admin,
                    round->is_leaving ? "api/registryRemove" : "api/registry", body, round->cancel,
                    &err)) {
        round->any_accepted = true;
        FREED char *news = mem_format("%s %s as %s, of the group \"%s\"",
                                      round->is_leaving ? "left" : "registered with",
                                      config->executor.admins.items[admin], registry->entry.address,
                                      config->executor.appname);
        if (is_news(&registry->said[admin], news))
            log_info("%s", news);
    } else if (err.code != TIDE_CANCELLED &&
               is_news(&registry->said[admin], tide_code_name(err.code))) {
        log_warning("cannot %s %s", round->is_leaving ? "leave" : "register with", err.text);
    }
}

/* All of them, where the Java executor stops at the first that accepts: an admin says yes before it
 * writes, so one that has lost its database would keep us off the list. At once, so that one that
 * hangs delays no other. */
static bool tell_all(struct registry *registry, const tide_env *env, bool is_leaving) {
    struct round round = {registry, env->cancel, is_leaving, false};
    size_t count = xxl_config_of(&registry->entry.env)->executor.admins.count;
    pool_for_each(env->host->couriers, count, count, tell_one, &round);
    return round.any_accepted;
}

/* If the end of the daemon's rounds cuts this short, the last round does it again. */
static void leave(struct registry *registry, const tide_env *env) {
    if (registry->entry.address &&
        (tell_all(registry, env, true) || !cancel_is_raised(env->cancel)))
        entry_drop(&registry->entry);
}

static bool is_same_entry(const struct entry *entry, const tide_env *env, const char *address) {
    return text_equal(entry->address, address) &&
           text_equal(xxl_config_of(&entry->env)->executor.appname,
                      xxl_config_of(env)->executor.appname);
}

/* While an admin's name cannot be looked up, the address that we had is still the best. */
static char *find_address(struct registry *registry, const tide_env *env) {
    tide_error err;
    char *address = address_to_register(&xxl_config_of(env)->executor, registry->bound, &err);
    if (is_news(&registry->said_of_address, address ? NULL : err.text) && !address)
        log_warning("xxl.executor: %s", err.text);
    return address ? address : mem_strdup(registry->entry.address);
}

static bool renew(struct registry *registry, const tide_env *env) {
    char *address = find_address(registry, env);
    if (!address)
        return false;
    if (!is_same_entry(&registry->entry, env, address))
        leave(registry, env);
    entry_drop(&registry->entry);
    registry->entry.env.host = env->host;
    registry->entry.env.settings = settings_retain(env->settings);
    registry->entry.address = address;
    return tell_all(registry, env, false);
}

static void serve(const tide_env *env) {
    struct registry *registry = tide_state(env);
    int64_t now_ms = clock_monotonic_ms(env_clock(env));
    bool was_reloaded = registry->entry.address && registry->entry.env.settings != env->settings;
    if (journal_is_closed(env->host->journal))
        leave(registry, env);
    else if (registry->bound && (now_ms >= registry->next_ms || was_reloaded))
        registry->next_ms = now_ms + (renew(registry, env) ? RENEW_MS : RETRY_MS);
    admins_rest(env, registry->bound ? LOOK_MS : HOUR_MS);
}

static void check(const tide_env *env, tide_report *report) {
    const struct xxl_executor_config *executor = &xxl_config_of(env)->executor;
    if (!executor->listen)
        return;
    FREED char *bound = mem_format("http://%s", executor->listen);
    tide_error err;
    FREED char *address = address_to_register(executor, bound, &err);
    if (address)
        tide_report_ok(report, "xxl.executor", "is to register as %s, of the group \"%s\"", address,
                       executor->appname);
    else
        tide_report_failure(report, "xxl.executor", &err);
}

const tide_module xxl_registry_module = {
    .name = "xxl_registry", .start = start, .stop = stop, .serve = serve, .check = check};
