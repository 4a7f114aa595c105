#include "jobs/dingtalk/refusal.h"

#include <string.h>

#include "base/json.h"
#include "base/text.h"
#include "test/unit/support/test.h"

#define LIMIT "Forbidden.AccessDenied."

TEST(a_known_code_decides_whatever_the_status) {
    static const struct {
        const char *code, *outcome;
        bool retry;
        int64_t wait_ms;
    } cases[] = {
        {"InvalidAuthentication", "FETCH_ERROR", true, 0},
        {"invalidRequest.document.stillInitializing", "FETCH_ERROR", true, 0},
        {"invalidRequest.dataNotReady", "FETCH_ERROR", true, 0},
        {"serviceBusy", "FETCH_ERROR", true, 0},
        {"ServiceUnavailable", "FETCH_ERROR", true, 0},
        {"operationTimeout", "API_TIMEOUT", true, 0},
        {"service.timeout", "API_TIMEOUT", true, 0},
        {LIMIT "QpsLimitForAppkeyAndApi", "FETCH_ERROR", true, 1000},
        {LIMIT "QpsLimitForApi", "FETCH_ERROR", true, 1000},
        {LIMIT "QpmLimitForAppkeyAndApi", "FETCH_ERROR", true, 60000},
        {LIMIT "ApiCountLimitForOrg", "QUOTA_SPENT", false, 0},
        {LIMIT "AccessTokenPermissionDenied", "PERMISSION_DENIED", false, 0},
        {LIMIT "IpNotInWhiteList", "PERMISSION_DENIED", false, 0},
        {"forbidden.accessDenied", "PERMISSION_DENIED", false, 0},
        {"forbidden.acrossOrg", "PERMISSION_DENIED", false, 0},
        {"forbidden.operationIllegal", "PERMISSION_DENIED", false, 0},
        {"invalidClientIdOrSecret", "BAD_CREDENTIALS", false, 0},
        {"paramError-operatorId", "BAD_CREDENTIALS", false, 0},
        {"invalidRequest.inputArgs.operatorIdIllegal", "BAD_CREDENTIALS", false, 0},
        {"invalidRequest.resource.notFound", "SOURCE_NOT_FOUND", false, 0},
        {"invalidRequest.document.notFound", "SOURCE_NOT_FOUND", false, 0},
        {"invalidRequest.document.broken", "SOURCE_REFUSED", false, 0},
        {"forbidden.document.sizeOverLimit", "SOURCE_REFUSED", false, 0},
        {"InvalidAction.NotFound", "SOURCE_REFUSED", false, 0},
    };
    static const int statuses[] = {200, 400, 403, 503};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (size_t k = 0; k < COUNT_OF(statuses); k++) {
            json_auto_t *body = json_pack("{ss}", k % 2 ? "Code" : "code", cases[i].code);
            tide_error err;
            struct source_fault fault = refusal_fault(refusal_read(statuses[k], body, &err));
            if (!text_equal(fault.code, cases[i].outcome) || fault.retry != cases[i].retry ||
                fault.wait_ms != cases[i].wait_ms)
                fail_msg("%s", err.text);
        }
    }
}

TEST(without_a_known_code_the_status_decides) {
    static const struct {
        const char *body;
        int status;
        enum refusal_kind kind;
    } cases[] = {
        {"{}", 429, REFUSAL_SECOND_LIMIT},
        {"{\"code\": \"new\"}", 500, REFUSAL_PASSING},
        {"{\"code\": \"new\"}", 400, REFUSAL_FINAL},
        {"{\"code\": \"new\"}", 403, REFUSAL_DENIED},
        {"{\"status\": 1111, \"wait\": 5}", 200, REFUSAL_BLOCKED},
        {"{\"errcode\": 404}", 200, REFUSAL_FINAL},
        {"{}", 200, REFUSAL_PASSING},
        {"<html>", 403, REFUSAL_BLOCKED},
        {"<html>", 502, REFUSAL_PASSING},
        {"<html>", 504, REFUSAL_TIMEOUT},
        {"", 302, REFUSAL_FINAL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_auto_t *body = json_loads(cases[i].body, 0, NULL);
        tide_error err;
        if (refusal_read(cases[i].status, body, &err) != cases[i].kind)
            fail_msg("%d %s", cases[i].status, cases[i].body);
    }
}
