#include "jobs/dingtalk/service.h"

#include <ctype.h>
#include <string.h>

#include "base/form.h"
#include "base/json.h"
#include "base/random.h"
#include "base/text.h"
#include "executor/env.h"
#include "jobs/dingtalk/quota.h"
#include "jobs/dingtalk/session.h"

enum {
    REPLY_LIMIT = 8 << 20,
    LONGEST_BACKOFF = 16, /* Times retry_ms. */
    TOKEN_LIMIT = 1024,
    PROBE_TRIES = 2,
};

char *service_path(enum document_kind kind, const char *document, const char *sheet,
                   const char *rest) {
    FREED char *document_part = form_encode(document);
    FREED char *sheet_part = form_encode(sheet ? sheet : "");
    return mem_format("/v1.0/%s/%s/sheets%s%s%s",
                      kind == KIND_AI_TABLE ? "notable/bases" : "doc/workbooks", document_part,
                      sheet ? "/" : "", sheet_part, rest);
}

bool service_is_list(const json_t *reply, const void *arg) {
    const json_t *items = json_object_get(reply, "value");
    for (size_t i = 0; i < json_array_size(items); i++)
        if (!json_get_text(json_array_get(items, i), "name") ||
            !json_get_text(json_array_get(items, i), arg))
            return false;
    return json_is_array(items);
}

bool service_fail_as_edited(struct source *source, const char *how, tide_error *err) {
    source->fault = refusal_fault(REFUSAL_PASSING);
    source->fault.edited = true;
    return tide_fail(err, TIDE_FAILED, "it was edited while it was being read: %s", how);
}

static const char *operator_of(const struct source *source) {
    const char *given = source->operator_id;
    return given && *given ? given : dingtalk_config(source->env)->operator_id;
}

static void build_url(const struct source *source, const struct service_call *call,
                      struct buf *url) {
    buf_add_text(url, dingtalk_config(source->env)->base_url);
    while (url->data[url->length - 1] == '/')
        buf_truncate(url, url->length - 1);
    buf_add_text(url, call->path);
    if (!call->document)
        return;
    buf_add_char(url, '?');
    form_add(url, "operatorId", operator_of(source));
    if (call->select)
        form_add(url, "select", call->select);
}

/* One request. `is_billed` says whether the service may have counted it. */
static json_t *exchange(const struct source *source, struct service_call *call, const char *token,
                        bool *is_billed, tide_error *err) {
    const tide_env *env = source->env;
    SCOPED(buf) url = {0};
    build_url(source, call, &url);
    FREED char *body = call->body ? json_write(call->body) : NULL;
    FREED char *signature = token ? mem_format("x-acs-dingtalk-access-token: %s", token) : NULL;
    const char *headers[] = {"Content-Type: application/json; charset=utf-8",
                             "Accept: application/json", signature, NULL};
    struct http_call request = {.url = url.data,
                                .headers = body ? headers : headers + 1,
                                .body = body,
                                .timeout_ms = dingtalk_config(env)->timeout_ms,
                                .reply_limit = REPLY_LIMIT};
    SCOPED(http_reply) reply = {0};
    if (!http_send(session_http(env), &request, env_cancel(env), &reply, err)) {
        call->refusal = refusal_of_transport(err);
        *is_billed = reply.may_have_arrived;
        return NULL;
    }
    json_auto_t *root = json_read_lenient(buf_text(&reply.body), reply.body.length, err);
    if (reply.status / 100 == 2 && json_is_object(root) && call->is_whole(root, call->arg))
        return TAKE(root);
    call->refusal = refusal_read(reply.status, root, err);
    *is_billed = call->refusal != REFUSAL_SECOND_LIMIT && call->refusal != REFUSAL_EXPIRED;
    return NULL;
}

/* It goes into a header as it is. */
static bool has_token(const json_t *reply, UNUSED const void *arg) {
    const char *token = json_get_text(reply, "accessToken");
    size_t length = 0;
    while (token && isgraph((unsigned char)token[length]))
        length++;
    return length > 0 && length <= TOKEN_LIMIT && !token[length];
}

static char *get_token(const struct source *source, enum refusal_kind *refusal, tide_error *err) {
    char *kept = session_token(source->env);
    if (kept)
        return kept;
    const struct dingtalk_config *config = dingtalk_config(source->env);
    json_auto_t *body =
        json_pack("{ss ss}", "appKey", config->app_key, "appSecret", config->app_secret);
    struct service_call call = {
        .path = "/v1.0/oauth2/accessToken", .body = body, .is_whole = has_token};
    bool is_billed = false;
    json_auto_t *reply = exchange(source, &call, NULL, &is_billed, err);
    if (!reply) {
        *refusal = call.refusal;
        tide_wrap(err, "asking for a token");
        return NULL;
    }
    /* One that is kept too long is only refused, and then replaced. */
    int64_t seconds = json_integer_value(json_object_get(reply, "expireIn"));
    int64_t life_ms = seconds > 0 && seconds < DAY_MS / SECOND_MS ? seconds * SECOND_MS : HOUR_MS;
    session_keep_token(source->env, json_get_text(reply, "accessToken"), life_ms);
    return mem_strdup(json_get_text(reply, "accessToken"));
}

static bool count_calls(struct source *source, int64_t calls, tide_error *err) {
    source->calls += calls;
    return source->probing || quota_count(source->env, calls, err);
}

/* A call is counted before it is sent, so that a crash cannot hide it. */
static json_t *try_once(struct source *source, struct service_call *call, tide_error *err) {
    call->refusal = REFUSAL_LOCAL;
    if (!session_await_turn(source->env, call->document, err))
        return NULL;
    FREED char *token = get_token(source, &call->refusal, err);
    if (!token || !count_calls(source, 1, err))
        return NULL;
    bool is_billed = true;
    json_t *reply = exchange(source, call, token, &is_billed, err);
    if (call->refusal == REFUSAL_EXPIRED)
        session_forget_token(source->env, token);
    tide_error ignored; /* The count is then one too high, and the refusal is what matters. */
    if (!is_billed)
        count_calls(source, -1, &ignored);
    return reply;
}

/* Each kind of refusal has its own tries, so that throttling does not use up a page's. */
static int64_t tries_allowed(const struct source *source, const struct service_call *call) {
    int64_t tries = dingtalk_config(source->env)->call_tries;
    tries = source->probing ? MIN(tries, PROBE_TRIES) : tries;
    switch (call->refusal) {
    case REFUSAL_EXPIRED:
        return 2;
    case REFUSAL_TIMEOUT:
        return call->can_shrink ? 1 : tries;
    case REFUSAL_MINUTE_LIMIT:
        return source->probing ? 1 : tries;
    case REFUSAL_PASSING:
    case REFUSAL_SECOND_LIMIT:
        return tries;
    case REFUSAL_MISSING:
        return MAX(tries, 2); /* No later attempt would try it again. */
    default:
        return 1;
    }
}

static bool back_off(const struct source *source, enum refusal_kind refusal, int64_t failures,
                     tide_error *err) {
    struct random random = {(uint64_t)sync_deadline(0)};
    int64_t first_ms = dingtalk_config(source->env)->retry_ms;
    return refusal == REFUSAL_EXPIRED ||
           tide_sleep(source->env,
                      random_backoff_ms(&random, failures, first_ms, first_ms * LONGEST_BACKOFF),
                      err);
}

/* After a failed try: waits and returns true, or completes the failure. */
static bool prepare_retry(struct source *source, struct service_call *call, int64_t *failures,
                          tide_error *err) {
    int64_t count = ++failures[call->refusal];
    bool again = count < tries_allowed(source, call);
    source->fault = refusal_fault(call->refusal);
    if (source->fault.wait_ms && (again || !source->probing))
        session_hold(source->env, source->fault.wait_ms);
    if (again && back_off(source, call->refusal, count, err))
        return true;
    if (again) {
        call->refusal = REFUSAL_LOCAL;
        source->fault = refusal_fault(call->refusal);
    }
    if (call->refusal == REFUSAL_LOCAL)
        return false;
    if (call->refusal == REFUSAL_QUOTA && !source->probing)
        tide_alarm(source->env, QUOTA_ALARM, "spent", "%s", err->text);
    err->code = TIDE_FAILED; /* So that nobody takes it for our database's trouble. */
    return count > 1 && tide_wrap(err, "after %lld tries", (long long)count);
}

json_t *service_send(struct source *source, struct service_call *call, tide_error *err) {
    const char *operator_id = operator_of(source);
    if (!operator_id || !*operator_id) {
        call->refusal = REFUSAL_CREDENTIALS;
        source->fault = refusal_fault(call->refusal);
        tide_fail(err, TIDE_FAILED,
                  "set dingtalk.operator_id to the unionId of a person who can read the documents");
        return NULL;
    }
    int64_t failures[REFUSAL_KINDS] = {0};
    json_t *reply = NULL;
    while (!(reply = try_once(source, call, err)))
        if (!prepare_retry(source, call, failures, err))
            return NULL;
    source->fault = (struct source_fault){0};
    return reply;
}

bool service_sign_in(struct source *source, tide_error *err) {
    struct service_call call = {0};
    int64_t failures[REFUSAL_KINDS] = {0};
    for (;;) {
        FREED char *token = get_token(source, &call.refusal, err);
        if (token || !prepare_retry(source, &call, failures, err))
            return token != NULL;
    }
}
