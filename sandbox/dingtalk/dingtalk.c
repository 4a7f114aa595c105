#include "sandbox/dingtalk/dingtalk.h"

static void ding_stats_drop(struct ding_stats *stats) {
    json_decref(stats->by_api);
    json_decref(stats->errors);
    json_decref(stats->requests);
}

void dingtalk_reset_stats(struct dingtalk *dingtalk) {
    ding_stats_drop(&dingtalk->stats);
    dingtalk->stats = (struct ding_stats){
        .by_api = json_object(), .errors = json_object(), .requests = json_array()};
}

bool dingtalk_init(struct dingtalk *dingtalk, const char *app_key, const char *app_secret,
                   tide_error *err) {
    dingtalk->app_key = app_key;
    dingtalk->app_secret = app_secret;
    dingtalk_reset_stats(dingtalk);
    return ding_switches_parse(NULL, &dingtalk->switches, err);
}

void dingtalk_drop(struct dingtalk *dingtalk) {
    shelf_drop(&dingtalk->shelf);
    json_decref(dingtalk->switches_given);
    ding_faults_clear(&dingtalk->faults);
    ding_stats_drop(&dingtalk->stats);
}
