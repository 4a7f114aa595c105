#include "sandbox/dingtalk/gateway.h"

#include <string.h>

#include "base/form.h"
#include "base/json.h"
#include "base/text.h"
#include "sandbox/dingtalk/call.h"

#define TOKEN_HEADER "x-acs-dingtalk-access-token"
#define WORKBOOK "/v1.0/doc/workbooks/*/sheets"
#define AI_TABLE "/v1.0/notable/bases/*/sheets"

enum { REQUESTS_KEPT = 200 };

static const struct endpoint {
    const char *method, *path;
    enum ding_api api;
    enum scope scope;
    ding_answer *answer;
} endpoints[] = {
    {"POST", "/v1.0/oauth2/accessToken", DING_TOKEN, SCOPE_NONE, answer_token},
    {"POST", "/v1.0/oauth2/*/token", DING_TOKEN, SCOPE_NONE, answer_corp_token},
    {"POST", "/v2.0/wiki/nodes/queryByUrl", DING_NODE, SCOPE_NODE, answer_node_by_url},
    {"GET", "/v2.0/wiki/nodes/*", DING_NODE, SCOPE_NODE, answer_node},
    {"GET", WORKBOOK, DING_SHEETS, SCOPE_WORKBOOK, answer_sheets},
    {"GET", WORKBOOK "/*", DING_SHEET, SCOPE_WORKBOOK, answer_sheet},
    {"GET", WORKBOOK "/*/ranges/*", DING_RANGE, SCOPE_WORKBOOK, answer_range},
    {"GET", AI_TABLE, DING_TABLES, SCOPE_AI_TABLE, answer_tables},
    {"GET", AI_TABLE "/*", DING_TABLES, SCOPE_AI_TABLE, answer_table},
    {"GET", AI_TABLE "/*/fields", DING_FIELDS, SCOPE_AI_TABLE, answer_fields},
    {"POST", AI_TABLE "/*/records/list", DING_RECORDS, SCOPE_AI_TABLE, answer_records},
};

static bool match_path(const char *pattern, const char *path, json_t *segments) {
    mem_require(json_array_clear(segments) == 0);
    for (; *pattern; pattern++) {
        if (*pattern != '*') {
            if (*pattern != *path++)
                return false;
            continue;
        }
        size_t length = strcspn(path, "/");
        tide_error ignored;
        FREED char *segment = form_decode_segment(path, length, &ignored);
        if (!segment || length == 0)
            return false;
        json_push(segments, json_text(segment));
        path += length;
    }
    return !*path;
}

static const struct endpoint *read_request(struct ding_call *call,
                                           const struct http_request *request) {
    tide_error ignored;
    const char *type = http_header(request, "Content-Type");
    if (type && text_starts_with(type, "application/json"))
        call->body = json_loadb(request->body, request->body_length, 0, NULL);
    bool is_readable = form_parse(request->query, strlen(request->query), call->query, &ignored);
    for (size_t i = 0; is_readable && i < COUNT_OF(endpoints); i++)
        if (text_equal(endpoints[i].method, request->method) &&
            match_path(endpoints[i].path, request->path, call->segments))
            return &endpoints[i];
    ding_refuse(call, 404, "InvalidAction.NotFound", "Specified api is not found.");
    return NULL;
}

static bool authenticate(struct ding_call *call, const char *token) {
    const struct dingtalk *service = call->service;
    if (!token)
        return ding_refuse(call, 400, "AuthenticationFailed.MissingParameter",
                           "缺少参数：" TOKEN_HEADER);
    return (text_equal(token, service->token) && call->monotonic_ms < service->token_until_ms) ||
           ding_refuse(call, 400, "InvalidAuthentication", "不合法的access_token");
}

/* A call that a rate limit refuses is not counted against the month. */
static bool throttle(struct ding_call *call) {
    struct dingtalk *service = call->service;
    const struct ding_switches *limits = &service->switches;
    if (call->monotonic_ms >= service->minute_until_ms) {
        service->minute_until_ms = call->monotonic_ms + MINUTE_MS;
        service->calls_this_minute = 0;
    }
    if (limits->calls_per_second &&
        meter_read(&service->admitted, call->monotonic_ms) >= limits->calls_per_second)
        return ding_refuse(call, 403, "Forbidden.AccessDenied.QpsLimitForAppkeyAndApi",
                           "Too fast.");
    meter_add(&service->admitted, call->monotonic_ms);
    service->stats.counted++;
    if (limits->calls_per_minute && ++service->calls_this_minute > limits->calls_per_minute)
        return ding_refuse(call, 403, "Forbidden.AccessDenied.QpmLimitForAppkeyAndApi",
                           "Too fast.");
    return !limits->monthly_quota || service->stats.counted <= limits->monthly_quota ||
           ding_refuse(call, (int)limits->quota_status,
                       "Forbidden.AccessDenied.ApiCountLimitForOrg",
                       "您的企业本月API调用量已超过限制");
}

/* What people mistake for a unionId, a userId or an AgentId, is most often all digits. */
static bool authorise(struct ding_call *call, enum scope scope) {
    const char *operator_id = json_get_text(call->query, "operatorId");
    if (scope == call->service->switches.missing_scope)
        return ding_refuse(call, 403, "Forbidden.AccessDenied.AccessTokenPermissionDenied",
                           "没有调用该接口的权限");
    if (!operator_id || !*operator_id)
        return ding_refuse(call, 400, "MissingoperatorId", "operatorId is mandatory.");
    return (!text_is_digits(operator_id) && !text_equal(operator_id, call->service->app_key)) ||
           ding_refuse(call, 400, "paramError-operatorId", "Bad operatorId.");
}

/* Returns the fault that struck, if any. */
static const struct ding_fault *answer(struct ding_call *call, const struct endpoint *endpoint,
                                       const char *token) {
    bool is_open = endpoint->api == DING_TOKEN;
    if (!is_open &&
        !(authenticate(call, token) && throttle(call) && authorise(call, endpoint->scope)))
        return NULL;
    const struct ding_fault *fault = ding_faults_strike(&call->service->faults, endpoint->api);
    if (!fault || fault->kind == DING_CUT_WIRE || fault->kind == DING_CUT_JSON) {
        endpoint->answer(call);
    } else if (fault->kind == DING_ERROR) {
        ding_refuse(call, (int)fault->status, fault->code, "%s", fault->message);
    } else if (fault->kind == DING_EXPIRE_TOKEN) {
        call->service->token_until_ms = 0;
        authenticate(call, token);
    } else if (fault->kind == DING_REPLY) {
        ding_reply(call, json_overlaid(fault->body, NULL));
    }
    return fault;
}

static void damage(struct parcel *parcel, const struct ding_fault *fault) {
    switch (fault->kind) {
    case DING_HTML:
        parcel->status = (int)fault->status;
        parcel->content_type = "text/html";
        buf_add_text(&parcel->body, "<html><body>访问被拒绝</body></html>");
        break;
    case DING_BLOCKED:
        parcel->status = (int)fault->status;
        buf_add_text(&parcel->body,
                     "{\"status\":1111,\"wait\":5,\"source\":\"x5\",\"punish\":\"deny\"}");
        break;
    case DING_CUT_JSON:
        buf_truncate(&parcel->body, parcel->body.length / 2);
        break;
    case DING_CUT_WIRE:
        parcel->mishap = MISHAP_CUT;
        break;
    case DING_HANG:
    case DING_RESET:
        parcel->mishap = fault->kind == DING_HANG ? MISHAP_HANG : MISHAP_RESET;
        parcel->delay_ms = fault->kind == DING_HANG ? fault->ms : 0;
        break;
    default: /* The others change what the reply says. */
        break;
    }
}

static void count_in(json_t *counts, const char *name) {
    if (name)
        json_put(counts, name, json_integer(json_integer_value(json_object_get(counts, name)) + 1));
}

static void keep_request(json_t *kept, const struct http_request *request) {
    static const char *const names[] = {"accept", "content-type", TOKEN_HEADER};
    json_t *headers = json_object();
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (http_header(request, names[i]))
            json_put(headers, names[i], json_text(http_header(request, names[i])));
    if (json_array_size(kept) == REQUESTS_KEPT)
        mem_require(json_array_remove(kept, 0) == 0);
    json_push(kept,
              json_pack("{so so so so so}", "method", json_text(request->method), "path",
                        json_text(request->path), "raw_query", json_text(request->query), "headers",
                        headers, "body", json_text(request->body_length ? request->body : NULL)));
}

void dingtalk_serve(struct dingtalk *dingtalk, struct courier *courier,
                    struct http_request *request) {
    json_auto_t *segments = json_array();
    json_auto_t *query = json_object();
    struct ding_call call = {.service = dingtalk,
                             .monotonic_ms = clock_monotonic_ms(clock_system()),
                             .segments = segments,
                             .query = query,
                             .status = 200};
    dingtalk->replies++;
    const struct endpoint *endpoint = read_request(&call, request);
    const struct ding_fault *fault =
        endpoint ? answer(&call, endpoint, http_header(request, TOKEN_HEADER)) : NULL;
    json_decref(call.body);

    struct ding_stats *stats = &dingtalk->stats;
    int64_t this_second = meter_add(&stats->recent, call.monotonic_ms);
    stats->most_calls_per_second = MAX(stats->most_calls_per_second, this_second);
    stats->calls++;
    count_in(stats->by_api, endpoint ? ding_api_names[endpoint->api] : NULL);
    count_in(stats->errors, fault && !call.code ? ding_fault_names[fault->kind] : call.code);
    keep_request(stats->requests, request);

    struct parcel parcel = {.status = call.status,
                            .content_type = "application/json;charset=utf-8",
                            .body = call.reply,
                            .delay_ms = dingtalk->switches.latency_ms};
    if (fault)
        damage(&parcel, fault);
    courier_send(courier, request, &parcel);
}
