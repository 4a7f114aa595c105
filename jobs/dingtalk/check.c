#include "jobs/dingtalk/check.h"

#include "jobs/dingtalk/forecast.h"
#include "jobs/dingtalk/quota.h"
#include "jobs/dingtalk/service.h"
#include "jobs/dingtalk/spreadsheet.h"

#define APP "dingtalk app"
#define QUOTA "dingtalk quota"

static bool pass_over(UNUSED int64_t number, UNUSED json_t *raw, UNUSED void *arg,
                      UNUSED tide_error *err) {
    return true;
}

/* An AI table does not tell its size, so for one this gives the cost of a single page. */
static bool try_sheet(struct source *source, const struct source_sheet *sheet, int64_t *calls,
                      tide_error *err) {
    *calls = 2;
    if (sheet->kind == KIND_AI_TABLE)
        return source_read(source, sheet, pass_over, NULL, err);
    return spreadsheet_cost(source, sheet, calls, err) ||
           tide_wrap(err, "sheet \"%s\"", sheet->name);
}

/* Returns what a run costs, as far as that could be found. */
static int64_t check_sync(const tide_env *env, const struct sync *sync, tide_report *report) {
    FREED char *subject = mem_format("sync %s", sync->name);
    struct source source = {.env = env, .row_limit = 2, .probing = true};
    SCOPED(source_sheets) sheets = {0};
    tide_error err;
    bool is_readable = source_list(&source, sync, &sheets, &err);
    int64_t total = source.calls;
    bool has_ai_table = false;
    for (size_t i = 0; is_readable && i < sheets.count; i++) {
        int64_t calls = 0;
        is_readable = try_sheet(&source, &sheets.items[i], &calls, &err);
        total += calls;
        has_ai_table |= sheets.items[i].kind == KIND_AI_TABLE;
    }
    if (!is_readable) {
        tide_report_failure(report, subject, &err);
        return forecast_least_calls(sync);
    }
    tide_report_ok(report, subject,
                   "the operator can read its %zu sheet%s; a run takes %lld calls%s", sheets.count,
                   sheets.count == 1 ? "" : "s", (long long)total,
                   has_ai_table ? ", and one more for every 100 records after the first 100" : "");
    return total;
}

static void check_quota(const tide_env *env, const int64_t *calls_per_run, tide_report *report) {
    int64_t quota = dingtalk_config(env)->monthly_calls;
    FREED char *warning = NULL;
    int64_t needed = forecast_month(env, calls_per_run, &warning);
    int64_t used = 0;
    tide_error err; /* Before the first `serve` there is no table, and `check` creates none. */
    FREED char *so_far = quota_used(env, &used, &err)
                             ? mem_format("%lld calls counted this month", (long long)used)
                             : mem_strdup("no count of calls yet");
    if (warning)
        tide_report_warning(report, QUOTA, "%s; %s", so_far, warning);
    else if (quota > 0 && used >= quota)
        tide_report_warning(report, QUOTA, "%s, and the quota is %lld", so_far, (long long)quota);
    else
        tide_report_ok(report, QUOTA, "%s; the schedules need %lld in 31 days", so_far,
                       (long long)needed);
}

void dingtalk_check(const tide_env *env, tide_report *report) {
    const struct dingtalk_config *config = dingtalk_config(env);
    if (!config->app_key)
        return;
    tide_error err;
    if (!service_sign_in(&(struct source){.env = env, .probing = true}, &err)) {
        tide_report_failure(report, APP, &err);
        return;
    }
    tide_report_ok(report, APP, "its key and secret are accepted");
    FREED int64_t *calls = mem_array(config->syncs.count + 1, sizeof *calls);
    for (size_t i = 0; i < config->syncs.count; i++)
        calls[i] = check_sync(env, (const struct sync *)config->syncs.items + i, report);
    check_quota(env, calls, report);
}
