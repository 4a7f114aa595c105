/* dingtalk.h: all that the simulated DingTalk holds. Loop thread only. */
#pragma once

#include "sandbox/dingtalk/document.h"
#include "sandbox/dingtalk/faults.h"
#include "sandbox/dingtalk/switches.h"
#include "sandbox/meter.h"

struct ding_stats {
    int64_t calls, counted, most_cells, most_calls_per_second;
    json_t *by_api, *errors;
    json_t *requests; /* The latest, as they were sent. */
    struct meter recent;
};

struct dingtalk {
    const char *app_key, *app_secret; /* Borrowed. */
    struct shelf shelf;
    json_t *switches_given;
    struct ding_switches switches;
    struct ding_faults faults;
    struct ding_stats stats;

    char token[48];
    int64_t token_until_ms; /* Monotonic, as is the minute. */
    int64_t replies;        /* Numbers them, and the tokens. */
    struct meter admitted;
    int64_t minute_until_ms, calls_this_minute;
};

/* `dingtalk` starts zeroed, and is dropped even after a failure. */
bool dingtalk_init(struct dingtalk *dingtalk, const char *app_key, const char *app_secret,
                   tide_error *err);
void dingtalk_drop(struct dingtalk *dingtalk);
void dingtalk_reset_stats(struct dingtalk *dingtalk);
