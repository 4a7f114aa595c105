#include "jobs/generic/generic.h"

#include "base/clock.h"
#include "base/http_client.h"
#include "base/mem.h"
#include "jobs/generic/commands.h"
#include "jobs/generic/webhooks.h"

static bool run_noop(UNUSED tide_run *run, UNUSED const void *params, UNUSED tide_error *err) {
    return true;
}

static const tide_handler noop_handler = {
    .name = "noop",
    .description = "Does nothing, to try a schedule",
    .idempotent = true,
    .run = run_noop,
};

struct sleep_params {
    int64_t ms;
};

static const tide_field sleep_fields[] = {
    {TIDE_FIELD(struct sleep_params, ms), .fallback = "1000", .max = 7 * DAY_MS,
     .help = "Milliseconds to wait"},
    {0},
};

static bool run_sleep(tide_run *run, const void *values, tide_error *err) {
    const struct sleep_params *params = values;
    return tide_sleep(run->env, params->ms, err);
}

static const tide_handler sleep_handler = {
    .name = "sleep",
    .description = "Waits, to try block policies, timeouts and kills",
    .params = TIDE_TABLE(struct sleep_params, sleep_fields),
    .idempotent = true,
    .run = run_sleep,
};

struct generic_config {
    tide_list commands, webhooks;
};

static const tide_field config_fields[] = {
    {TIDE_FIELD(struct generic_config, commands), .keyed_by = "name",
     .table = TIDE_TABLE(struct command_entry, command_entry_fields),
     .help = "Programs to run; each is a handler of that name"},
    {TIDE_FIELD(struct generic_config, webhooks), .keyed_by = "name",
     .table = TIDE_TABLE(struct webhook, webhook_fields),
     .help = "HTTP calls to make; each is a handler of that name"},
    {0},
};

static bool declare(const tide_env *env, tide_catalog *catalog, tide_error *err) {
    const struct generic_config *config = tide_config(env);
    return commands_declare(env, config->commands, catalog, err) &&
           webhooks_declare(env, config->webhooks, catalog, err);
}

static void check(const tide_env *env, tide_report *report) {
    const struct generic_config *config = tide_config(env);
    commands_check(config->commands, report);
    webhooks_check(config->webhooks, report);
}

static void *start(UNUSED const tide_env *env) {
    return http_client_new();
}

static void stop(void *client) {
    http_client_free(client);
}

const tide_module tide_generic_module = {
    .name = "generic",
    .config = TIDE_TABLE(struct generic_config, config_fields),
    .declare = declare,
    .start = start,
    .stop = stop,
    .check = check,
    .handlers = (const tide_handler *const[]){&noop_handler, &sleep_handler, NULL},
};
