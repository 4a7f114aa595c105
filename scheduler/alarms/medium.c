#include "scheduler/alarms/medium.h"

#include <inttypes.h>
#include <string.h>

#include "base/json.h"
#include "base/secret.h"
#include "base/text.h"
#include "executor/env.h"

enum { REPLY_LIMIT = 1 << 20, REASON_LIMIT = 300 };

/* A table ends with {0}. A code that it lacks is OUTCOME_FAILED. */
struct reply_code {
    int64_t first, last;
    enum outcome outcome;
};
#define CODE(number, outcome) number, number, outcome

static const struct reply_code dingtalk_codes[] = {
    {CODE(410100, OUTCOME_TOO_FAST)},
    {CODE(660026, OUTCOME_TOO_FAST)},
    {CODE(130101, OUTCOME_TOO_FAST)},
    {CODE(460101, OUTCOME_TOO_MUCH)},
    {CODE(101002, OUTCOME_TOO_MUCH)},
    {430101, 430104, OUTCOME_TOO_MUCH}, /* A link or a word in the text. */
    {CODE(310000, OUTCOME_REFUSED)},    /* The keyword, the signature or the address. */
    {CODE(300001, OUTCOME_REFUSED)},    /* The token. */
    {CODE(300005, OUTCOME_REFUSED)},
    {400101, 400106, OUTCOME_REFUSED}, /* The token, or the robot is disabled or gone. */
    {CODE(400013, OUTCOME_REFUSED)},   /* The group is dissolved. */
    {CODE(40035, OUTCOME_REFUSED)},    /* The request's form. */
    {CODE(43004, OUTCOME_REFUSED)},
    {0},
};

static const struct reply_code wecom_codes[] = {
    {CODE(45009, OUTCOME_TOO_FAST)},
    {CODE(40058, OUTCOME_TOO_MUCH)},
    {CODE(93000, OUTCOME_REFUSED)}, /* The key, or the robot is gone. */
    {0},
};

static const struct reply_code feishu_codes[] = {
    {CODE(11232, OUTCOME_TOO_FAST)},
    {CODE(9499, OUTCOME_TOO_MUCH)},  /* The body. */
    {19021, 19024, OUTCOME_REFUSED}, /* The signature, the address or the keyword. */
    {0},
};

/* The first row that matches counts. */
static const struct reply_code http_statuses[] = {
    {200, 299, OUTCOME_DELIVERED}, {CODE(408, OUTCOME_FAILED)}, {CODE(413, OUTCOME_TOO_MUCH)},
    {CODE(429, OUTCOME_TOO_FAST)}, {300, 499, OUTCOME_REFUSED}, {0},
};

/* A robot takes 20 messages a minute: see standing.h for what this interval makes of that. */
#define ROBOT .is_robot = true, .interval_ms = 4 * SECOND_MS
/* Of a body of 20,000 bytes, in which JSON may double the text, beside the mentions. */
enum { LARGE_ROBOT_TEXT = 8500 };

static const struct medium media[] = {
    [CHANNEL_DINGTALK] = {ROBOT, .keys = "secret keyword mentions", .text_limit = LARGE_ROBOT_TEXT,
                          .make_request = request_for_dingtalk, .code_key = "errcode",
                          .reason_key = "errmsg", .codes = dingtalk_codes},
    [CHANNEL_WECOM] = {ROBOT, .keys = "keyword mentions", .text_limit = 2048,
                       .make_request = request_for_wecom, .code_key = "errcode",
                       .reason_key = "errmsg", .codes = wecom_codes},
    [CHANNEL_FEISHU] = {ROBOT, .keys = "secret keyword mentions", .text_limit = LARGE_ROBOT_TEXT,
                        .make_request = request_for_feishu, .code_key = "code", .reason_key = "msg",
                        .codes = feishu_codes},
    [CHANNEL_WEBHOOK] = {.keys = "secret", .interval_ms = 250, .make_request = request_for_webhook},
    [CHANNEL_EMAIL] = {.keys = "keyword from to user password starttls ca_file",
                       .text_limit = 64 << 10,
                       .interval_ms = 30 * SECOND_MS},
};

const struct medium *medium_of(const struct channel *channel) {
    return &media[channel->type];
}

static enum outcome look_up(const struct reply_code *codes, int64_t code) {
    for (; codes->first; codes++)
        if (code >= codes->first && code <= codes->last)
            return codes->outcome;
    return OUTCOME_FAILED;
}

static bool read_code(const json_t *value, int64_t *code) {
    *code = json_integer_value(value);
    return json_is_integer(value) ||
           (json_is_string(value) && text_to_int(json_string_value(value), code));
}

/* A robot's errors come with status 200, so only its own code means success. */
static enum outcome judge_robot(const struct medium *medium, const struct http_reply *reply,
                                tide_error *err) {
    json_auto_t *body = json_read_lenient(buf_text(&reply->body), reply->body.length, err);
    int64_t code = 0;
    if (!read_code(json_object_get(body, medium->code_key), &code)) {
        tide_fail(err, TIDE_FAILED, "HTTP status %d, and not a robot's reply", reply->status);
        enum outcome outcome = look_up(http_statuses, reply->status);
        return outcome == OUTCOME_DELIVERED ? OUTCOME_FAILED : outcome;
    }
    if (code == 0)
        return OUTCOME_DELIVERED;
    const char *reason = json_get_text(body, medium->reason_key);
    FREED char *shown = secret_safe_copy(reason ? reason : "no reason is given", REASON_LIMIT);
    tide_fail(err, TIDE_FAILED, "%s %" PRId64 ": %s", medium->code_key, code, shown);
    return look_up(medium->codes, code);
}

static enum outcome judge_webhook(const struct http_reply *reply, tide_error *err) {
    enum outcome outcome = look_up(http_statuses, reply->status);
    if (outcome != OUTCOME_DELIVERED)
        tide_fail(err, TIDE_FAILED, "HTTP status %d", reply->status);
    return outcome == OUTCOME_TOO_FAST ? OUTCOME_FAILED : outcome; /* It has no ten-minute rule. */
}

static enum outcome post(const tide_env *env, struct http_client *http, struct parcel *parcel,
                         tide_error *err) {
    const struct medium *medium = medium_of(parcel->channel);
    SCOPED(request) request = {0};
    if (!medium->make_request(parcel, tide_now_ms(env), &request, err))
        return OUTCOME_REFUSED;
    const char *headers[] = {"Content-Type: application/json; charset=utf-8", request.headers[0],
                             request.headers[1], NULL};
    struct http_call call = {.url = request.url.data,
                             .headers = headers,
                             .body = request.body,
                             .timeout_ms = parcel->channel->timeout_seconds * SECOND_MS,
                             .reply_limit = REPLY_LIMIT};
    SCOPED(http_reply) reply = {0};
    if (!http_send(http, &call, env_cancel(env), &reply, err))
        return OUTCOME_FAILED;
    return medium->is_robot ? judge_robot(medium, &reply, err) : judge_webhook(&reply, err);
}

static enum outcome mail(const tide_env *env, struct parcel *parcel, tide_error *err) {
    const struct channel *channel = parcel->channel;
    SCOPED(buf) text = {0};
    parcel_write(parcel, &text);
    FREED char *title = mem_strndup(buf_text(&text), strcspn(buf_text(&text), "\n"));
    struct smtp_server server = {.url = channel->url,
                                 .user = is_given(channel->user) ? channel->user : NULL,
                                 .password = channel->password,
                                 .ca_file = channel->ca_file,
                                 .starttls = channel->starttls,
                                 .timeout_ms = channel->timeout_seconds * SECOND_MS};
    struct smtp_mail letter = {channel->from, channel->to, title, buf_text(&text),
                               tide_now_ms(env)};
    if (smtp_send(&server, &letter, env_cancel(env), err))
        return OUTCOME_DELIVERED;
    if (err->code == TIDE_TOO_LARGE)
        return OUTCOME_TOO_MUCH;
    return err->code == TIDE_FAILED ? OUTCOME_REFUSED : OUTCOME_FAILED;
}

enum outcome medium_send(const tide_env *env, struct http_client *http, struct parcel *parcel,
                         tide_error *err) {
    return medium_of(parcel->channel)->make_request ? post(env, http, parcel, err)
                                                    : mail(env, parcel, err);
}
