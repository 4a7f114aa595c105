#include "executor/xxl/wire.h"

#include <string.h>

#include "base/clock.h"
#include "base/digest.h"
#include "base/json.h"
#include "base/secret.h"
#include "base/text.h"

#define CALL_TIMEOUT_MS (5 * SECOND_MS)
enum { REPLY_LIMIT = 8 << 20, REFUSAL_LIMIT = 2000 };

json_t *xxl_ok(void) {
    return json_pack("{si}", "code", XXL_OK);
}

/* Some admins escape what they show and some do not, so an entity would be wrong in one or the
 * other. A full-width bracket reads the same in both. */
char *xxl_harmless(const char *text) {
    SCOPED(buf) safe = {0};
    for (; *text; text++) {
        if (*text == '<')
            buf_add_text(&safe, "＜");
        else
            buf_add_char(&safe, *text);
    }
    return buf_take(&safe);
}

json_t *xxl_refusal(const char *format, ...) {
    SCOPED(buf) text = {0};
    va_list args;
    va_start(args, format);
    buf_vprintf(&text, format, args);
    va_end(args);
    FREED char *scrubbed = secret_safe_copy(buf_text(&text), REFUSAL_LIMIT);
    FREED char *message = xxl_harmless(scrubbed);
    return json_pack("{si so}", "code", XXL_FAILED, "msg", json_text(message));
}

/* These texts are part of the protocol: peers and operators' scripts match on them. */
json_t *xxl_screen(const struct http_request *request, const char *token) {
    if (!text_equal(request->method, "POST"))
        return xxl_refusal("invalid request, HttpMethod not support.");
    const char *given = http_header(request, XXL_TOKEN_HEADER);
    bool is_known = token && given && digest_same_secret(given, token);
    return is_known ? NULL : xxl_refusal("The access token is wrong.");
}

json_t *xxl_no_such_path(const char *path) {
    return xxl_refusal("invalid request, uri-mapping(%.200s) not found.", path);
}

int64_t xxl_number(const json_t *object, const char *key) {
    const char *text = json_get_text(object, key);
    int64_t number = 0;
    return text && text_to_int(text, &number) ? number
                                              : json_integer_value(json_object_get(object, key));
}

void xxl_reply_drop(struct xxl_reply *reply) {
    json_decref(reply->envelope);
}

static bool open_envelope(const struct http_reply *http, struct xxl_reply *reply, tide_error *err) {
    if (http->status != 200)
        return tide_fail(err, TIDE_FAILED, "it answered with HTTP status %d", http->status);
    json_t *envelope = reply->envelope =
        json_read_lenient(buf_text(&http->body), http->body.length, err);
    if (json_is_array(envelope)) /* The Go executor refuses a run in the shape of a callback. */
        envelope = json_object_get(json_array_get(envelope, 0), "executeResult");
    if (!json_object_get(envelope, "code"))
        return tide_fail(err, TIDE_FAILED, "its answer is not in xxl-job's protocol");
    const char *message = json_get_text(envelope, "msg");
    json_t *data = json_object_get(envelope, "data");
    reply->code = xxl_number(envelope, "code");
    reply->message = message ? message : "";
    reply->payload = data && !json_is_null(data) ? data : json_object_get(envelope, "content");
    return true;
}

bool xxl_call(const struct xxl_peer *peer, const char *path, const json_t *body,
              struct cancel *cancel, struct xxl_reply *reply, tide_error *err) {
    size_t length = strlen(peer->url);
    FREED char *url =
        mem_format("%s%s%s", peer->url, length && peer->url[length - 1] == '/' ? "" : "/", path);
    FREED char *token = mem_format(XXL_TOKEN_HEADER ": %s", peer->token);
    FREED char *appname = mem_format(XXL_APPNAME_HEADER ": %s", peer->appname);
    FREED char *text = json_write(body);
    struct http_call call = {
        .url = url,
        .headers =
            (const char *[]){"Content-Type: application/json;charset=UTF-8", token, appname, NULL},
        .body = text,
        .timeout_ms = CALL_TIMEOUT_MS,
        .reply_limit = REPLY_LIMIT};
    SCOPED(http_reply) http = {0};
    bool answered = http_send(peer->client, &call, cancel, &http, err);
    xxl_reply_drop(reply);
    bool was_turned_away = http.status / 100 == 4; /* A 5xx may be a proxy's, after the deed. */
    *reply = (struct xxl_reply){.may_have_arrived = http.may_have_arrived && !was_turned_away,
                                .message = ""};
    return answered && open_envelope(&http, reply, err);
}
