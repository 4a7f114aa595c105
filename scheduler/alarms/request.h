/* request.h: a parcel as the signed HTTP request that each type of channel takes. Pure. */
#pragma once

#include "scheduler/alarms/parcel.h"

/* Start with `{0}`. */
struct request {
    struct buf url;
    char *body;
    char *headers[2]; /* Besides the content type; NULL where there is none. */
};
void request_drop(struct request *request);

typedef bool request_maker(struct parcel *parcel, int64_t now_ms, struct request *request,
                           tide_error *err);
request_maker request_for_dingtalk, request_for_wecom, request_for_feishu, request_for_webhook;
