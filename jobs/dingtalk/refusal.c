#include "jobs/dingtalk/refusal.h"

#include <string.h>

#include "base/buf.h"
#include "base/clock.h"
#include "base/json.h"
#include "base/secret.h"
#include "base/text.h"

enum { MESSAGE_LIMIT = 500, BLOCKED_STATUS = 1111 };

static const struct source_fault faults[REFUSAL_KINDS] = {
    [REFUSAL_PASSING] = {"FETCH_ERROR", .retry = true},
    [REFUSAL_TIMEOUT] = {"API_TIMEOUT", .retry = true},
    [REFUSAL_EXPIRED] = {"FETCH_ERROR", .retry = true},
    [REFUSAL_SECOND_LIMIT] = {"FETCH_ERROR", .retry = true, .wait_ms = SECOND_MS},
    [REFUSAL_MINUTE_LIMIT] = {"FETCH_ERROR", .retry = true, .wait_ms = MINUTE_MS},
    [REFUSAL_BLOCKED] = {"FETCH_ERROR", .retry = true, .wait_ms = 5 * MINUTE_MS},
    [REFUSAL_MISSING] = {.code = "SOURCE_NOT_FOUND"},
    [REFUSAL_TOO_MANY_CELLS] = {.code = "SOURCE_REFUSED"},
    [REFUSAL_WRONG_KIND] = {.code = "SOURCE_REFUSED"},
    [REFUSAL_NO_DOCUMENT] = {.code = "SOURCE_NOT_FOUND"},
    [REFUSAL_CREDENTIALS] = {.code = "BAD_CREDENTIALS"},
    [REFUSAL_SCOPE] = {.code = "PERMISSION_DENIED"},
    [REFUSAL_DENIED] = {.code = "PERMISSION_DENIED"},
    [REFUSAL_QUOTA] = {.code = "QUOTA_SPENT"},
    [REFUSAL_FINAL] = {.code = "SOURCE_REFUSED"},
};

#define FIX_OPERATOR "operator_id must be a person's unionId, not a userId, app key or AgentId"
#define FIX_SHARING "share the document with the person whom operator_id names"
#define FIX_LINK "check the link, and that the operator can open it"
#define FIX_KIND "check the sync's `kind`"
#define FIX_BASE_URL "check dingtalk.base_url, and any proxy on the way"

/* The first rule with the reply's code, and with its words if it has any, decides. */
static const struct rule {
    const char *code, *words;
    enum refusal_kind kind;
    const char *fix;
} rules[] = {
    {"InvalidAuthentication", .kind = REFUSAL_EXPIRED},
    {"invalidClientIdOrSecret", NULL, REFUSAL_CREDENTIALS, "check dingtalk.app_key and app_secret"},
    {"AuthenticationFailed.MissingParameter", NULL, REFUSAL_CREDENTIALS, FIX_BASE_URL},
    {"MissingoperatorId", NULL, REFUSAL_CREDENTIALS, FIX_OPERATOR},
    {"paramError-operatorId", NULL, REFUSAL_CREDENTIALS, FIX_OPERATOR},
    {"invalidRequest.inputArgs.operatorIdIllegal", NULL, REFUSAL_CREDENTIALS, FIX_OPERATOR},

    {"invalidRequest.inputArgs.invalid", "cells", REFUSAL_TOO_MANY_CELLS, "split the sheet"},
    {"invalidRequest.inputArgs.invalid", "baseId", REFUSAL_WRONG_KIND, FIX_KIND},
    {"invalidRequest.inputArgs.workbookIdIllegal", NULL, REFUSAL_WRONG_KIND, FIX_LINK},
    {"invalidRequest.resource.notWorkbook", NULL, REFUSAL_WRONG_KIND, FIX_KIND},
    {"invalidRequest.document.typeIllegal", NULL, REFUSAL_WRONG_KIND, FIX_KIND},
    {"invalidRequest.document.broken", NULL, REFUSAL_FINAL, "restore it from its history"},
    {"invalidRequest.document.stillInitializing", .kind = REFUSAL_PASSING},
    {"invalidRequest.dataNotReady", .kind = REFUSAL_PASSING},
    {"invalidRequest.document.notFound", NULL, REFUSAL_NO_DOCUMENT, FIX_LINK},
    {"invalidRequest.resource.notFound", NULL, REFUSAL_MISSING, FIX_LINK},
    {"nodeNotExist", NULL, REFUSAL_NO_DOCUMENT, FIX_LINK},
    {"InvalidAction.NotFound", NULL, REFUSAL_FINAL, FIX_BASE_URL},

    {"Forbidden.AccessDenied.QpsLimitForAppkeyAndApi", .kind = REFUSAL_SECOND_LIMIT},
    {"Forbidden.AccessDenied.QpsLimitForApi", .kind = REFUSAL_SECOND_LIMIT},
    {"Forbidden.AccessDenied.QpmLimitForAppkeyAndApi", .kind = REFUSAL_MINUTE_LIMIT},
    {"Forbidden.AccessDenied.ApiCountLimitForOrg", NULL, REFUSAL_QUOTA,
     "the organisation's calls for this month are spent: buy more, or sync less often"},
    {"Forbidden.AccessDenied.AccessTokenPermissionDenied", NULL, REFUSAL_SCOPE,
     "in the developer console, grant the app the permission"},
    {"Forbidden.AccessDenied.IpNotInWhiteList", NULL, REFUSAL_DENIED,
     "add this machine's public address to the app's allowed addresses"},
    {"forbidden.accessDenied", NULL, REFUSAL_DENIED, FIX_SHARING},
    {"permissionDenied", NULL, REFUSAL_DENIED, FIX_SHARING},
    {"forbidden.acrossOrg", NULL, REFUSAL_DENIED, "copy the document into the app's organisation"},
    {"forbidden.operationIllegal", NULL, REFUSAL_DENIED, "check the document's protection"},
    {"forbidden.document.sizeOverLimit", NULL, REFUSAL_FINAL,
     "the workbook is too big for the API: split it, and give the sync a list of urls"},

    {"serviceBusy", .kind = REFUSAL_PASSING},
    {"internalError", .kind = REFUSAL_PASSING},
    {"unknownError", .kind = REFUSAL_PASSING},
    {"systemError", .kind = REFUSAL_PASSING},
    {"ServiceUnavailable", .kind = REFUSAL_PASSING},
    {"operationTimeout", .kind = REFUSAL_TIMEOUT},
    {"service.timeout", .kind = REFUSAL_TIMEOUT},
};

struct source_fault refusal_fault(enum refusal_kind kind) {
    return faults[kind];
}

enum refusal_kind refusal_of_transport(const tide_error *err) {
    switch (err->code) {
    case TIDE_CANCELLED:
        return REFUSAL_LOCAL;
    case TIDE_TIMED_OUT:
        return REFUSAL_TIMEOUT;
    case TIDE_TOO_LARGE:
        return REFUSAL_TOO_MANY_CELLS;
    case TIDE_UNAVAILABLE:
        return REFUSAL_PASSING;
    default:
        return REFUSAL_FINAL;
    }
}

static const char *either(const json_t *body, const char *key, const char *other_key) {
    const char *text = json_get_text(body, key);
    return text ? text : json_get_text(body, other_key);
}

/* For a reply with no code that we know. A page in place of JSON is how a block shows, unless its
 * status blames a gateway or the address. */
static struct rule rule_by_status(int status, const json_t *body) {
    if (json_integer_value(json_object_get(body, "status")) == BLOCKED_STATUS ||
        (!body && status == 403))
        return (struct rule){.kind = REFUSAL_BLOCKED, .fix = "this address is blocked for a while"};
    if (status == 429)
        return (struct rule){.kind = REFUSAL_SECOND_LIMIT};
    if (status == 408 || status == 504)
        return (struct rule){.kind = REFUSAL_TIMEOUT};
    if (json_object_get(body, "errcode") || status / 100 == 3 || (!body && status == 404))
        return (struct rule){.kind = REFUSAL_FINAL, .fix = FIX_BASE_URL};
    if (status / 100 != 4)
        return (struct rule){.kind = REFUSAL_PASSING};
    return (struct rule){.kind = status == 403 ? REFUSAL_DENIED : REFUSAL_FINAL};
}

static struct rule find_rule(int status, const json_t *body, const char *code,
                             const char *message) {
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (text_equal(rules[i].code, code) &&
            (!rules[i].words || (message && strstr(message, rules[i].words))))
            return rules[i];
    return rule_by_status(status, body);
}

enum refusal_kind refusal_read(int status, const json_t *body, tide_error *err) {
    const char *code = either(body, "code", "Code");
    const char *message = either(body, "message", "Message");
    const char *request = either(body, "requestid", "RequestId");
    struct rule rule = find_rule(status, body, code, message);

    SCOPED(buf) said = {0};
    buf_printf(&said, "DingTalk answered %d", status);
    if (code)
        buf_printf(&said, " %.100s", code);
    else
        buf_add_text(&said, body ? " without what was asked for" : " without valid JSON");
    if (request)
        buf_printf(&said, " (request %.100s)", request);
    FREED char *quoted = message ? secret_safe_copy(message, MESSAGE_LIMIT) : NULL;
    if (quoted)
        buf_printf(&said, ": \"%s\"", quoted);
    if (rule.fix)
        buf_printf(&said, "; %s", rule.fix);
    json_t *scopes = json_object_get(json_object_get(body, "accessdenieddetail"), "requiredScopes");
    for (size_t i = 0; i < json_array_size(scopes); i++)
        if (json_is_string(json_array_get(scopes, i)))
            buf_printf(&said, "%s%s", i ? ", " : " ", json_string_value(json_array_get(scopes, i)));
    tide_fail(err, TIDE_FAILED, "%s", said.data);
    return rule.kind;
}
