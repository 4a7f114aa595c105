/* medium.h: what each type of channel allows, and sending a parcel through one. Any thread. */
#pragma once

#include "base/http_client.h"
#include "scheduler/alarms/request.h"

enum outcome {
    OUTCOME_DELIVERED,
    OUTCOME_FAILED,   /* It may well work the next time. */
    OUTCOME_TOO_FAST, /* The robot is blocked for ten minutes. */
    OUTCOME_TOO_MUCH, /* This message is too long, or its words are refused; less may pass. */
    OUTCOME_REFUSED,  /* Nothing will pass until a person acts. */
};

struct medium {
    const char *keys;    /* That a channel of this type takes, besides the common ones. */
    bool is_robot;       /* In a chat, which reads markup and punishes haste. */
    size_t text_limit;   /* In bytes; 0 if it takes a list of alarms and no text. */
    int64_t interval_ms; /* Between messages, in the long run. */

    request_maker *make_request;       /* NULL for e-mail. */
    const char *code_key, *reason_key; /* In a robot's reply. */
    const struct reply_code *codes;
};

const struct medium *medium_of(const struct channel *channel);

/* Blocks for the channel's timeout at most. Unless it is delivered, `err` says why, with no secret
 * in it; its code is TIDE_CANCELLED if the channel is not to blame. */
enum outcome medium_send(const tide_env *env, struct http_client *http, struct parcel *parcel,
                         tide_error *err);
