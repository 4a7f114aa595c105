#include "jobs/dingtalk/forecast.h"

#include "base/field_parse.h"
#include "base/json.h"
#include "base/log.h"
#include "base/text.h"
#include "cron/cron.h"
#include "executor/catalog.h"
#include "executor/env.h"
#include "jobs/dingtalk/handler.h"

#define MONTH_MS (31 * DAY_MS)

/* The keys of a job that matter here. The scheduler checks them, and the rest. */
struct schedule {
    const char *name, *handler, *cron, *executor;
    int64_t fixed_rate, fixed_delay;
    bool paused;
    json_t *params;
};
#define KEY(member) TIDE_FIELD(struct schedule, member)
static const tide_field schedule_fields[] = {
    {KEY(name)},     {KEY(handler)},    {KEY(cron)},
    {KEY(executor)}, {KEY(fixed_rate)}, {KEY(fixed_delay)},
    {KEY(paused)},   {KEY(params)},     {0},
};

static struct schedule *read_schedule(const json_t *job) {
    json_auto_t *known = json_object();
    for (const tide_field *field = schedule_fields; field->name; field++)
        if (json_object_get(job, field->name))
            json_put(known, field->name, json_incref(json_object_get(job, field->name)));
    tide_error ignored;
    return field_parse((tide_table)TIDE_TABLE(struct schedule, schedule_fields), known, NULL,
                       &ignored);
}

static const struct sync *sync_of(const tide_env *env, const struct schedule *job) {
    tide_error ignored;
    const struct offer *offer = job->handler && !job->executor
                                    ? catalog_find(env_catalog(env), job->handler, &ignored)
                                    : NULL;
    if (!offer || !text_equal(offer->handler.name, sheet_sync_handler.name))
        return NULL;
    json_auto_t *given = json_overlaid(job->params, NULL);
    json_auto_t *params = offer_rename_params(offer, given);
    const json_t *name = json_object_get(params, "sync");
    FREED char *digits = json_is_integer(name) ? json_write(name) : NULL;
    return sync_find(env, digits ? digits : json_string_value(name), &ignored);
}

static int64_t runs_in_a_month(const tide_env *env, const struct schedule *job) {
    int64_t seconds = MAX(job->fixed_rate, job->fixed_delay);
    if (seconds > 0)
        return MONTH_MS / SECOND_MS / seconds;
    tide_error ignored;
    SCOPED(cron) *cron = job->cron ? cron_parse(job->cron, &ignored) : NULL;
    int64_t now_ms = tide_now_ms(env), last_ms = 0;
    return cron ? cron_count(cron, env_zone(env), now_ms, now_ms + MONTH_MS, &last_ms) : 0;
}

int64_t forecast_least_calls(const struct sync *sync) {
    /* A list for each document, and for each sheet its extent or fields and one page. */
    size_t sheets = sync->sheets.count ? sync->sheets.count : sync->urls.count;
    return (int64_t)(sync->urls.count + 2 * sheets);
}

int64_t forecast_month(const tide_env *env, const int64_t *calls_per_run, char **warning) {
    const struct dingtalk_config *config = dingtalk_config(env);
    const json_t *jobs = env_file_jobs(env);
    SCOPED(buf) parts = {0};
    int64_t total = 0;
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        FIELDS struct schedule *job = read_schedule(json_array_get(jobs, i));
        const struct sync *sync = job && !job->paused ? sync_of(env, job) : NULL;
        int64_t runs = sync ? runs_in_a_month(env, job) : 0;
        if (runs == 0)
            continue;
        int64_t calls = calls_per_run[sync - (const struct sync *)config->syncs.items];
        buf_printf(&parts, "%s%s: %lld runs of %lld calls", total ? "; " : "", job->name,
                   (long long)runs, (long long)calls);
        total += runs * calls;
    }
    *warning = NULL;
    if (config->monthly_calls > 0 && total > config->monthly_calls)
        *warning =
            mem_format("the schedules need %lld calls or more in 31 days (%s), and the quota "
                       "is %lld; sync less often, or buy more and raise "
                       "dingtalk.monthly_calls",
                       (long long)total, parts.data, (long long)config->monthly_calls);
    return total;
}

bool forecast_apply(const tide_env *env, UNUSED tide_error *err) {
    tide_list syncs = dingtalk_config(env)->syncs;
    if (syncs.count == 0)
        return true;
    FREED int64_t *calls = mem_array(syncs.count, sizeof *calls);
    for (size_t i = 0; i < syncs.count; i++)
        calls[i] = forecast_least_calls((const struct sync *)syncs.items + i);
    FREED char *warning = NULL;
    forecast_month(env, calls, &warning);
    if (warning)
        log_warning("DingTalk: %s", warning);
    return true;
}
