#include "sandbox/taobao/call.h"

#include "base/json.h"
#include "base/text.h"
#include "sandbox/taobao/beijing.h"
#include "sandbox/taobao/signature.h"

const char *const api_names[] = {
    [API_ANY] = "any",
    [API_TIME] = "taobao.time.get",
    [API_INCREMENT] = "taobao.trades.sold.increment.get",
    [API_SOLD] = "taobao.trades.sold.get",
    [API_FULLINFO] = "taobao.trade.fullinfo.get",
    [API_BILLS] = "taobao.wlb.wms.cainiao.bill.query",
    [API_COUNT] = NULL,
};

static const char *const messages[] = {
    [7] = "App Call Limited",
    [9] = "Http Action Not Allowed",
    [10] = "Service Currently Unavailable",
    [11] = "Insufficient ISV Permissions",
    [21] = "Missing Method",
    [22] = "Invalid Method",
    [23] = "Invalid Format",
    [24] = "Missing Signature",
    [25] = "Invalid Signature",
    [26] = "Missing Session",
    [27] = "Invalid Session",
    [28] = "Missing App Key",
    [29] = "Invalid App Key",
    [30] = "Missing Timestamp",
    [31] = "Invalid Timestamp",
    [32] = "Missing Version",
    [33] = "Invalid Version",
    [40] = "Missing Required Arguments",
    [41] = "Invalid Arguments",
    [43] = "Parameter Error",
};

const char *call_param(const struct call *call, const char *name) {
    const char *value = json_get_text(call->params, name);
    return value && !signature_ignores(value) ? value : NULL;
}

bool call_refuse(struct call *call, int64_t code, const char *sub_code, const char *sub_msg) {
    struct refusal *refusal = &call->refusal;
    bool has_message = code < (int64_t)COUNT_OF(messages) && messages[code];
    refusal->code = code;
    refusal->msg = has_message ? messages[code] : "Remote service error";
    text_fit(refusal->sub_code, sizeof refusal->sub_code, sub_code ? sub_code : "");
    text_fit(refusal->sub_msg, sizeof refusal->sub_msg, sub_msg ? sub_msg : "");
    return false;
}

bool call_require(struct call *call, const char *name) {
    if (call_param(call, name))
        return true;
    FREED char *sub_msg = mem_format("%s is required", name);
    return call_refuse(call, 40, NULL, sub_msg);
}

bool call_refuse_invalid(struct call *call, const char *name, const char *why) {
    FREED char *sub_code = mem_format("isv.invalid-parameter:%s", name);
    return call_refuse(call, call->market->switches->error_code, sub_code, why);
}

bool call_read_number(struct call *call, const char *name, int64_t max, int64_t *value) {
    const char *text = call_param(call, name);
    return !text || (text_to_int(text, value) && *value >= 1 && *value <= max) ||
           call_refuse_invalid(call, name, "not a whole number within its range");
}

bool call_read_flag(struct call *call, const char *name, bool *value) {
    const char *text = call_param(call, name);
    if (!text)
        return true;
    *value = text_equal(text, "true");
    return *value || text_equal(text, "false") ||
           call_refuse_invalid(call, name, "neither true nor false");
}

bool call_read_seconds(struct call *call, const char *name, int64_t *value) {
    const char *text = call_param(call, name);
    int64_t ms = 0;
    if (!text)
        return true;
    if (!beijing_parse(text, &ms))
        return call_refuse_invalid(call, name, "not yyyy-MM-dd HH:mm:ss");
    *value = ms / SECOND_MS;
    return true;
}
