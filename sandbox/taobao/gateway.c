#include "sandbox/taobao/gateway.h"

#include <inttypes.h>

#include "base/form.h"
#include "base/text.h"
#include "sandbox/taobao/apis.h"
#include "sandbox/taobao/beijing.h"
#include "sandbox/taobao/signature.h"

enum { GET_URL_LIMIT = 1024 };

static const struct {
    const char *wrapper;
    bool (*run)(struct call *call);
    bool needs_session;
} apis[API_COUNT] = {
    [API_TIME] = {"time_get_response", api_time, false},
    [API_INCREMENT] = {"trades_sold_increment_get_response", api_list, true},
    [API_SOLD] = {"trades_sold_get_response", api_list, true},
    [API_FULLINFO] = {"trade_fullinfo_get_response", api_fullinfo, true},
    [API_BILLS] = {"wlb_wms_cainiao_bill_query_response", api_bills, true},
};

static bool read_params(struct call *call, const struct http_request *request) {
    const char *type = http_header(request, "Content-Type");
    bool is_post = text_equal(request->method, "POST");
    bool has_form = is_post && type && strcasestr(type, "application/x-www-form-urlencoded");
    tide_error err;
    bool readable =
        form_parse(request->query, strlen(request->query), call->params, &err) &&
        (!has_form || form_parse(request->body, request->body_length, call->params, &err));
    if (text_equal(call_param(call, "format"), "json"))
        call->reply.form =
            text_equal(call_param(call, "simplify"), "true") ? FORM_SIMPLE_JSON : FORM_JSON;
    bool is_short_get = text_equal(request->method, "GET") &&
                        strlen(request->path) + 1 + strlen(request->query) < GET_URL_LIMIT;
    if (!is_post && !is_short_get)
        return call_refuse(call, 9, NULL, "use POST, or GET with a short URL");
    return readable || call_refuse(call, 43, NULL, err.text);
}

static bool is_known_method(UNUSED const struct taobao *taobao, struct call *call,
                            const char *value) {
    for (enum api api = API_ANY + 1; api < API_COUNT; api++)
        if (text_equal(value, api_names[api]))
            call->api = api;
    return call->api != API_ANY;
}

static bool is_our_app(const struct taobao *taobao, UNUSED struct call *call, const char *value) {
    return text_equal(value, taobao->app_key);
}

static bool is_version_2(UNUSED const struct taobao *taobao, UNUSED struct call *call,
                         const char *value) {
    return text_equal(value, "2.0");
}

static bool is_known_format(UNUSED const struct taobao *taobao, UNUSED struct call *call,
                            const char *value) {
    return text_equal(value, "json") || text_equal(value, "xml");
}

static bool is_about_now(const struct taobao *taobao, UNUSED struct call *call, const char *value) {
    int64_t ms = 0;
    return beijing_parse(value, &ms) && llabs(ms / SECOND_MS - taobao->market.now_ms / SECOND_MS) <=
                                            taobao->switches.timestamp_tolerance_seconds;
}

static bool is_right_signature(const struct taobao *taobao, struct call *call, const char *value) {
    struct digest expected;
    tide_error ignored; /* The gateway does not say why a signature is wrong. */
    return signature_compute(call->params, taobao->app_secret, &expected, &ignored) &&
           text_equal(value, expected.hex);
}

/* In the order of checking. A parameter with no code for its absence is optional. */
static const struct common_param {
    const char *name;
    int missing_code, invalid_code;
    bool (*is_valid)(const struct taobao *taobao, struct call *call, const char *value);
} common_params[] = {
    {"method", 21, 22, is_known_method}, {"app_key", 28, 29, is_our_app},
    {"v", 32, 33, is_version_2},         {"format", 0, 23, is_known_format},
    {"timestamp", 30, 31, is_about_now}, {"sign", 24, 25, is_right_signature},
};

static bool check_common_params(const struct taobao *taobao, struct call *call) {
    for (size_t i = 0; i < COUNT_OF(common_params); i++) {
        const struct common_param *param = &common_params[i];
        const char *value = call_param(call, param->name);
        if (!value && param->missing_code)
            return call_refuse(call, param->missing_code, NULL, NULL);
        if (value && !param->is_valid(taobao, call, value))
            return call_refuse(call, param->invalid_code, NULL, NULL);
    }
    return true;
}

static bool check_session(struct call *call) {
    const char *key = call_param(call, "session");
    if (!apis[call->api].needs_session)
        return true;
    if (!key)
        return call_refuse(call, 26, NULL, NULL);
    call->shop = market_shop_of_key(call->market, key);
    if (!call->shop || call->shop->key_is_dead || !text_equal(key, call->shop->session_key))
        return call_refuse(call, 27, "invalid-sessionkey", "SessionKey非法");
    return true;
}

static bool admit(struct taobao *taobao, struct call *call, const struct http_request *request,
                  int64_t monotonic_ms) {
    if (!read_params(call, request) || !check_common_params(taobao, call) || !check_session(call))
        return false;
    taobao->stats.calls_while_banned += throttle_is_banned(&taobao->throttle, call);
    return throttle_admit(&taobao->throttle, call, monotonic_ms);
}

static bool run_api(struct call *call, const struct fault *fault) {
    writer_begin(&call->reply, apis[call->api].wrapper);
    if (!fault)
        return apis[call->api].run(call);
    if (fault->kind == FAULT_ERROR)
        return call_refuse(call, fault->code ? fault->code : call->market->switches->error_code,
                           fault->sub_code, fault->sub_msg);
    call->is_spoiled = true;
    call->is_stale = fault->kind == FAULT_STALE;
    return fault->kind == FAULT_NO_COUNT || apis[call->api].run(call);
}

/* Closes what the API wrote, or replaces it with the refusal. */
static void finish_reply(struct call *call, uint64_t number) {
    const struct refusal *refusal = &call->refusal;
    const char *wrapper = refusal->code ? "error_response" : apis[call->api].wrapper;
    if (refusal->code) {
        writer_begin(&call->reply, wrapper);
        writer_number(&call->reply, "code", refusal->code);
        writer_text(&call->reply, "msg", refusal->msg);
        if (*refusal->sub_code)
            writer_text(&call->reply, "sub_code", refusal->sub_code);
        if (*refusal->sub_msg)
            writer_text(&call->reply, "sub_msg", refusal->sub_msg);
    }
    FREED char *request_id = mem_format("r%" PRIu64, number);
    writer_text(&call->reply, "request_id", request_id);
    writer_end(&call->reply, wrapper);
}

static void replace_with_page(struct parcel *parcel, int64_t status) {
    parcel->status = (int)status;
    parcel->content_type = "text/html;charset=UTF-8";
    buf_truncate(&parcel->body, 0);
    buf_add_text(&parcel->body, "<html><body><h1>系统繁忙，请稍后再试</h1></body></html>");
}

static void damage(struct parcel *parcel, const struct fault *fault) {
    switch (fault->kind) {
    case FAULT_HTTP_ERROR:
        replace_with_page(parcel, fault->status);
        break;
    case FAULT_NOT_JSON:
        replace_with_page(parcel, parcel->status);
        break;
    case FAULT_CUT_JSON:
        buf_truncate(&parcel->body, parcel->body.length / 2);
        break;
    case FAULT_CUT_WIRE:
        parcel->mishap = MISHAP_CUT;
        break;
    case FAULT_RESET:
        parcel->mishap = MISHAP_RESET;
        break;
    case FAULT_HANG:
        parcel->mishap = MISHAP_HANG;
        parcel->delay_ms = fault->ms;
        break;
    default: /* The others change what the reply says. */
        break;
    }
}

void gateway_serve(struct taobao *taobao, struct courier *courier, struct http_request *request) {
    int64_t monotonic_ms = clock_monotonic_ms(clock_system());
    json_auto_t *params = json_object();
    struct call call = {.market = &taobao->market, .params = params};
    const struct fault *fault = NULL;
    if (admit(taobao, &call, request, monotonic_ms)) {
        fault = faults_strike(&taobao->faults, &call);
        run_api(&call, fault);
    }
    finish_reply(&call, ++taobao->replies);
    stats_record(&taobao->stats, &call, fault ? fault_names[fault->kind] : NULL, monotonic_ms);
    taobao->stats.most_in_flight = MAX(taobao->stats.most_in_flight, courier->in_flight + 1);

    struct parcel parcel = {
        .status = 200,
        .content_type = call.reply.form == FORM_XML ? "text/xml;charset=UTF-8"
                                                    : "application/json;charset=UTF-8",
        .body = call.reply.text,
        .delay_ms = taobao->switches.latency_ms +
                    random_between(&taobao->faults.random, 0, taobao->switches.jitter_ms),
    };
    if (fault)
        damage(&parcel, fault);
    courier_send(courier, request, &parcel);
}
