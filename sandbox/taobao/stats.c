#include "sandbox/taobao/stats.h"

#include <inttypes.h>

#include "base/json.h"

void stats_drop(struct stats *stats) {
    json_decref(stats->by_method);
    json_decref(stats->by_shop);
    json_decref(stats->errors);
}

void stats_reset(struct stats *stats) {
    stats_drop(stats);
    *stats = (struct stats){
        .by_method = json_object(), .by_shop = json_object(), .errors = json_object()};
}

static void tally(json_t *counts, const char *name) {
    json_put(counts, name, json_integer(json_integer_value(json_object_get(counts, name)) + 1));
}

void stats_record(struct stats *stats, const struct call *call, const char *fault,
                  int64_t monotonic_ms) {
    int64_t calls_this_second = meter_add(&stats->recent, monotonic_ms);
    stats->most_calls_per_second = MAX(stats->most_calls_per_second, calls_this_second);
    stats->calls++;
    stats->versions_listed += call->versions_listed;
    stats->fullinfo_repeats += call->fullinfo_repeats;
    if (call->api != API_ANY)
        tally(stats->by_method, api_names[call->api]);
    if (call->shop)
        tally(stats->by_shop, call->shop->seller_id);
    if (call->refusal.code) {
        FREED char *code = mem_format("%" PRId64, call->refusal.code);
        tally(stats->errors, *call->refusal.sub_code ? call->refusal.sub_code : code);
    } else if (fault) {
        tally(stats->errors, fault);
    }
}

json_t *stats_to_json(const struct stats *stats) {
    json_t *json = json_pack("{s:O,s:O,s:O}", "by_method", stats->by_method, "by_shop",
                             stats->by_shop, "errors", stats->errors);
    json_put(json, "calls", json_integer(stats->calls));
    json_put(json, "calls_while_banned", json_integer(stats->calls_while_banned));
    json_put(json, "most_calls_per_second", json_integer(stats->most_calls_per_second));
    json_put(json, "most_in_flight", json_integer(stats->most_in_flight));
    json_put(json, "versions_listed", json_integer(stats->versions_listed));
    json_put(json, "fullinfo_repeats", json_integer(stats->fullinfo_repeats));
    return json;
}
