/* throttle.h: the gateway's rate limit, daily quota and bans. Start with `{0}`. Pure. */
#pragma once

#include "sandbox/meter.h"
#include "sandbox/taobao/call.h"

struct ban {
    enum ban_kind kind;
    int64_t until_ms;
};

struct throttle {
    struct ban bans[API_COUNT];
    struct meter admitted;
    int64_t day_ms, admitted_that_day;
};

/* Replaces the ban on `api`, which may be API_ANY. */
void throttle_ban(struct throttle *throttle, enum api api, struct ban ban);
bool throttle_is_banned(const struct throttle *throttle, const struct call *call);
/* Counts the call, or refuses it. */
bool throttle_admit(struct throttle *throttle, struct call *call, int64_t monotonic_ms);
