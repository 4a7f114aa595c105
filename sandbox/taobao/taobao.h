/* taobao.h: all that the simulated Taobao holds. Loop thread only. */
#pragma once

#include "base/zone.h"
#include "sandbox/taobao/faults.h"
#include "sandbox/taobao/stats.h"
#include "sandbox/taobao/throttle.h"

struct taobao {
    const char *app_key, *app_secret; /* Borrowed. */
    const struct zone *beijing;
    int64_t clock_shift_ms;
    uint64_t replies; /* Numbers them. */
    json_t *switches_given;
    struct switches switches;
    struct market market;
    struct throttle throttle;
    struct faults faults;
    struct stats stats;
};

/* `taobao` starts zeroed, must not move, and is dropped even after a failure. */
bool taobao_init(struct taobao *taobao, const char *app_key, const char *app_secret, int64_t seed,
                 tide_error *err);
void taobao_drop(struct taobao *taobao);
/* Brings the market up to the present. Nobody can see it between requests, so it needs no timer. */
void taobao_catch_up(struct taobao *taobao);
