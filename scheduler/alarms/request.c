#include "scheduler/alarms/request.h"

#include <inttypes.h>
#include <string.h>

#include "base/base64.h"
#include "base/clock.h"
#include "base/form.h"
#include "base/json.h"
#include "base/signed_post.h"
#include "base/text.h"

enum { MOBILE_DIGITS = 11 };

void request_drop(struct request *request) {
    buf_drop(&request->url);
    free(request->body);
    for (size_t i = 0; i < COUNT_OF(request->headers); i++)
        free(request->headers[i]);
}

static void begin(struct request *request, const struct channel *channel, const json_t *body) {
    buf_add_text(&request->url, channel->url);
    request->body = json_write(body);
}

static bool add_signature(struct buf *out, const char *key, const char *message, tide_error *err) {
    struct digest mac;
    if (!digest_hmac(DIGEST_SHA256, key, message, strlen(message), &mac, err))
        return false;
    base64_add(out, mac.bytes, mac.length);
    return true;
}

static bool is_everyone(const char *mention) {
    return text_equal(mention, "all");
}

/* A user id may be all digits too, but hardly in the shape of a mobile number. */
static bool is_mobile(const char *mention) {
    return *mention == '+' ||
           (*mention == '1' && strlen(mention) == MOBILE_DIGITS && text_is_digits(mention));
}

/* DingTalk */

/* A person must be both listed and named in the text. */
static json_t *mention_on_dingtalk(tide_texts mentions, struct buf *text) {
    json_t *at = json_pack("{s[] s[] sb}", "atMobiles", "atUserIds", "isAtAll", false);
    const char *gap = "\n\n";
    for (size_t i = 0; i < mentions.count; i++) {
        const char *who = mentions.items[i];
        if (is_everyone(who)) {
            json_put(at, "isAtAll", json_true());
            continue;
        }
        json_push(json_object_get(at, is_mobile(who) ? "atMobiles" : "atUserIds"), json_text(who));
        buf_printf(text, "%s@%s", gap, who);
        gap = " ";
    }
    return at;
}

static bool sign_for_dingtalk(struct buf *url, const char *secret, int64_t now_ms,
                              tide_error *err) {
    FREED char *stamp = mem_format("%" PRId64, now_ms);
    FREED char *message = mem_format("%s\n%s", stamp, secret);
    SCOPED(buf) signature = {0};
    if (!add_signature(&signature, secret, message, err))
        return false;
    if (!strchr(url->data, '?'))
        buf_add_char(url, '?');
    form_add(url, "timestamp", stamp);
    form_add(url, "sign", signature.data);
    return true;
}

/* With it, DingTalk does not post the same message twice when only its reply was lost. */
static bool name_message(json_t *body, const struct parcel *parcel, const char *text,
                         int64_t now_ms, tide_error *err) {
    FREED char *identity = mem_format("%s\n%" PRId64 "\n%s", parcel->channel->name,
                                      parcel->last_id ? parcel->last_id : now_ms, text);
    struct digest hash;
    if (!digest_hash(DIGEST_SHA256, identity, strlen(identity), &hash, err))
        return false;
    json_put(body, "msgUuid", json_sprintf("%.32s", hash.hex));
    return true;
}

bool request_for_dingtalk(struct parcel *parcel, int64_t now_ms, struct request *request,
                          tide_error *err) {
    const struct channel *channel = parcel->channel;
    SCOPED(buf) text = {0};
    parcel_write(parcel, &text);
    json_t *at = mention_on_dingtalk(channel->mentions, &text);
    json_auto_t *body = json_pack("{ss s{so} so}", "msgtype", "text", "text", "content",
                                  json_text(buf_text(&text)), "at", at);
    if (!name_message(body, parcel, buf_text(&text), now_ms, err))
        return false;
    begin(request, channel, body);
    return !is_given(channel->secret) ||
           sign_for_dingtalk(&request->url, channel->secret, now_ms, err);
}

/* WeCom */

bool request_for_wecom(struct parcel *parcel, UNUSED int64_t now_ms, struct request *request,
                       UNUSED tide_error *err) {
    tide_texts mentions = parcel->channel->mentions;
    json_t *users = json_array();
    json_t *mobiles = json_array();
    for (size_t i = 0; i < mentions.count; i++) {
        const char *who = mentions.items[i];
        json_push(is_mobile(who) ? mobiles : users, json_text(is_everyone(who) ? "@all" : who));
    }
    SCOPED(buf) text = {0};
    parcel_write(parcel, &text);
    json_auto_t *body = json_pack("{ss s{so so so}}", "msgtype", "text", "text", "content",
                                  json_text(buf_text(&text)), "mentioned_list", users,
                                  "mentioned_mobile_list", mobiles);
    begin(request, parcel->channel, body);
    return true;
}

/* Feishu */

/* What DingTalk signs is here the key, and the message is empty. */
static bool sign_for_feishu(json_t *body, const char *secret, int64_t now_ms, tide_error *err) {
    FREED char *stamp = mem_format("%" PRId64, now_ms / SECOND_MS);
    FREED char *key = mem_format("%s\n%s", stamp, secret);
    SCOPED(buf) signature = {0};
    if (!add_signature(&signature, key, "", err))
        return false;
    json_put(body, "timestamp", json_text(stamp));
    json_put(body, "sign", json_text(signature.data));
    return true;
}

bool request_for_feishu(struct parcel *parcel, int64_t now_ms, struct request *request,
                        tide_error *err) {
    const struct channel *channel = parcel->channel;
    SCOPED(buf) text = {0};
    parcel_write(parcel, &text);
    for (size_t i = 0; i < channel->mentions.count; i++)
        buf_printf(&text, "%s<at user_id=\"%s\"></at>", i ? " " : "\n\n",
                   channel->mentions.items[i]);
    json_auto_t *body =
        json_pack("{ss s{so}}", "msg_type", "text", "content", "text", json_text(buf_text(&text)));
    if (is_given(channel->secret) && !sign_for_feishu(body, channel->secret, now_ms, err))
        return false;
    begin(request, channel, body);
    return true;
}

/* A plain webhook */

bool request_for_webhook(struct parcel *parcel, int64_t now_ms, struct request *request,
                         tide_error *err) {
    const struct channel *channel = parcel->channel;
    json_auto_t *body =
        json_pack("{so sO}", "channel", json_text(channel->name), "alarms", parcel->list);
    begin(request, channel, body);
    return !is_given(channel->secret) ||
           signed_post_headers(channel->secret, now_ms, request->body, &request->headers[0],
                               &request->headers[1], err);
}
