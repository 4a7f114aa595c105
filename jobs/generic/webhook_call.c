#include "jobs/generic/webhook_call.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "base/clock.h"
#include "base/form.h"
#include "base/json.h"
#include "base/secret.h"
#include "base/text.h"
#include "executor/env.h"
#include "executor/run.h"
#include "jobs/generic/pairs.h"

enum { REPLY_LIMIT = 64 << 10, TEXT_RESULT_LIMIT = 4000, QUOTE_LIMIT = 500 };

const char *const webhook_methods[] = {"POST", "GET", "PUT", "PATCH", "DELETE", NULL};

static char *url_with_query(const char *url, const char *params_json, tide_error *err) {
    json_auto_t *params = json_read_typed(params_json, strlen(params_json), err);
    if (!params)
        return NULL;
    SCOPED(buf) query = {0};
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (params, name, value) {
        FREED char *text = pairs_text(value);
        form_add(&query, name, text);
    }
    const char *joint = query.length == 0 ? "" : strchr(url, '?') ? "&" : "?";
    return mem_format("%s%s%s", url, joint, buf_text(&query));
}

/* Takes over `value`. The first of a name stands. */
static void add_header(struct pairs *headers, const char *name, char *value) {
    FREED char *text = value;
    size_t length = strlen(name);
    for (size_t i = 0; i < headers->count; i++)
        if (strncasecmp(headers->lines[i], name, length) == 0 &&
            strchr(":;", headers->lines[i][length]))
            return;
    /* This is how libcurl is told to send an empty one. */
    pairs_add(headers, *text ? mem_format("%s: %s", name, text) : mem_format("%s;", name));
}

static void add_run_headers(struct pairs *headers, const tide_run *run) {
    json_auto_t *due = run_time_json(run->due_ms, env_zone(run->env));
    /* The due time keeps apart the keys of two stores, whose ids both start at 1. */
    add_header(headers, "Idempotency-Key",
               mem_format("%" PRId64 "-%" PRId64 "-%" PRId64, run->due_ms, run->first_id,
                          run->shard_index));
    add_header(headers, "Tidemark-Job", form_encode(run->job));
    add_header(headers, "Tidemark-Run-Id", mem_format("%" PRId64, run->id));
    add_header(headers, "Tidemark-Attempt", mem_format("%" PRId64, run->attempt));
    add_header(headers, "Tidemark-Due-At", mem_strdup(json_string_value(due)));
    add_header(headers, "Tidemark-Shard-Index", mem_format("%" PRId64, run->shard_index));
    add_header(headers, "Tidemark-Shard-Count", mem_format("%" PRId64, run->shard_count));
}

static struct pairs headers_of(const tide_run *run, const struct webhook *webhook) {
    struct pairs headers = {0};
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (webhook->headers, name, value)
        add_header(&headers, name, pairs_text(value));
    if (webhook->method != WEBHOOK_GET)
        add_header(&headers, "Content-Type", mem_strdup("application/json"));
    /* A kept connection may close just as it is used, and then nobody knows if the call arrived. */
    add_header(&headers, "Connection", mem_strdup("close"));
    add_run_headers(&headers, run);
    return headers;
}

/* The reply on one line, safe to show. */
static char *flatten(const struct buf *body, size_t limit) {
    FREED char *text = mem_alloc(body->length + 1);
    for (size_t i = 0; i < body->length; i++)
        text[i] = (char)((unsigned char)body->data[i] < ' ' ? ' ' : body->data[i]);
    FREED char *trimmed = text_trimmed(text);
    return secret_safe_copy(trimmed, limit);
}

static void record(tide_run *run, const struct http_reply *reply) {
    FREED char *text = flatten(&reply->body, TEXT_RESULT_LIMIT);
    tide_log(run, "HTTP %d%s%s", reply->status, *text ? ": " : "", text);
    tide_error not_json;
    json_t *parsed = json_read_lenient(buf_text(&reply->body), reply->body.length, &not_json);
    json_put(run->result, "status", json_integer(reply->status));
    json_put(run->result, "reply", parsed ? parsed : json_text(text));
}

/* Of the 4xx, those that are about the moment rather than the request. 409 is the usual answer
 * while an earlier call with the same key is still at work. */
static bool may_pass(int status) {
    return status >= 500 || status == 408 || status == 409 || status == 425 || status == 429;
}

static bool judge(tide_run *run, const struct http_reply *reply, tide_error *err) {
    if (reply->status / 100 == 2)
        return true;
    if (!may_pass(reply->status))
        tide_give_up(run);
    if (reply->status / 100 == 3)
        return tide_fail(err, TIDE_FAILED, "HTTP %d: redirects are not followed; correct the url",
                         reply->status);
    FREED char *quote = flatten(&reply->body, QUOTE_LIMIT);
    return tide_fail(err, TIDE_FAILED, "HTTP %d%s%s", reply->status, *quote ? ": " : "", quote);
}

static bool fail_in_doubt(tide_run *run, const struct webhook *webhook, tide_error *err) {
    if (err->code == TIDE_CANCELLED)
        tide_log(run, "the call was abandoned, and the receiver may still be at work");
    if (!webhook->idempotent)
        tide_give_up(run);
    return tide_fail(err, err->code, "%s; it may have done the work%s", err->text,
                     webhook->idempotent ? "" : ", and is not idempotent, so there is no retry");
}

bool webhook_call(tide_run *run, const struct webhook *webhook, struct http_client *client,
                  tide_error *err) {
    bool has_body = webhook->method != WEBHOOK_GET;
    FREED char *url =
        has_body ? mem_strdup(webhook->url) : url_with_query(webhook->url, run->params_json, err);
    if (!url)
        return false;
    SCOPED(pairs) headers = headers_of(run, webhook);
    struct http_call call = {.url = url,
                             .method = webhook_methods[webhook->method],
                             .headers = (const char *const *)headers.lines,
                             .body = has_body ? run->params_json : NULL,
                             .timeout_ms = webhook->timeout * SECOND_MS,
                             .reply_limit = REPLY_LIMIT,
                             .cuts_long_reply = true};
    SCOPED(http_reply) reply = {0};
    if (!http_send(client, &call, env_cancel(run->env), &reply, err))
        return reply.may_have_arrived && fail_in_doubt(run, webhook, err);
    record(run, &reply);
    return judge(run, &reply, err);
}
