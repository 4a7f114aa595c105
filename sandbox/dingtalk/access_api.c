/* Tokens, and the look-up of a document. */
#include "sandbox/dingtalk/call.h"

#include <stdio.h>
#include <string.h>

#include "base/json.h"
#include "base/text.h"

struct token_form {
    const char *key, *secret, *token, *life;
};

/* Asking while the token is valid returns the same one, and extends it. */
static bool grant(struct ding_call *call, struct token_form form) {
    struct dingtalk *service = call->service;
    if (!text_equal(json_get_text(call->body, form.key), service->app_key) ||
        !text_equal(json_get_text(call->body, form.secret), service->app_secret))
        return ding_refuse(call, 400, "invalidClientIdOrSecret", "无效的clientId或者clientSecret");
    if (call->monotonic_ms >= service->token_until_ms)
        snprintf(service->token, sizeof service->token, "sandbox-token-%08lld",
                 (long long)service->replies);
    int64_t seconds = service->switches.token_seconds;
    service->token_until_ms = call->monotonic_ms + seconds * SECOND_MS;
    return ding_reply(
        call, json_pack("{ss sI}", form.token, service->token, form.life, (json_int_t)seconds));
}

bool answer_token(struct ding_call *call) {
    return grant(call, (struct token_form){"appKey", "appSecret", "accessToken", "expireIn"});
}

bool answer_corp_token(struct ding_call *call) {
    return grant(call,
                 (struct token_form){"client_id", "client_secret", "access_token", "expires_in"});
}

static bool describe_node(struct ding_call *call, const char *id) {
    const struct document *document = shelf_find(&call->service->shelf, id);
    if (!document)
        return ding_refuse(call, 404, "nodeNotExist", "No such node.");
    if (document->reader && !text_equal(document->reader, json_get_text(call->query, "operatorId")))
        return ding_refuse(call, 403, "permissionDenied", "The operator has no permission.");
    return ding_reply(call, json_pack("{s{ss ss ss ss ss}}", "node", "nodeId", id, "name", id,
                                      "type", "FILE", "category",
                                      document->type == DOCUMENT_UPLOAD ? "DOCUMENT" : "ALIDOC",
                                      "extension", document_extensions[document->type]));
}

bool answer_node(struct ding_call *call) {
    return describe_node(call, json_string_value(json_array_get(call->segments, 0)));
}

/* A document's key is its id after "key-", so that one cannot be used for the other. */
bool answer_node_by_url(struct ding_call *call) {
    const char *const marks[] = {"/i/nodes/", "/spreadsheetv2/key-"};
    size_t known = call->service->switches.look_up_keys ? 2 : 1;
    const char *url = json_get_text(call->body, "url");
    for (size_t i = 0; url && i < known; i++) {
        const char *at = strstr(url, marks[i]);
        if (!at)
            continue;
        at += strlen(marks[i]);
        FREED char *id = mem_strndup(at, strcspn(at, "/?#"));
        return describe_node(call, id);
    }
    return ding_refuse(call, 400, "paramError", "The url is not supported.");
}
