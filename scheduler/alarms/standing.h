/* standing.h: how far a channel has got, and when it may next be sent to. Pure.
 *
 * A channel may run a few messages ahead of its interval. So a lone alarm goes at once, a flood
 * waits and is merged, and a robot gets at most 15 + 3 messages in any minute, or 20 with tests. */
#pragma once

#include "base/random.h"
#include "scheduler/alarms/medium.h"

enum { BURST = 3, TEST_BURST = 5 };

extern const char *const outcome_names[]; /* As the state in which each leaves a channel. */

/* A time is 0 for "never". */
struct standing {
    int64_t cursor;   /* Every alarm up to this id is dealt with. */
    int64_t paced_ms; /* When the messages so far would have ended, at one an interval. */

    /* The last try. */
    enum outcome outcome;
    int64_t streak; /* Of tries with that outcome. */
    int64_t retry_ms;

    int64_t success_ms, error_ms;
    char error[512];
};

bool standing_is_held(const struct standing *standing, int64_t now_ms); /* After a failure. */
bool standing_has_room(const struct standing *standing, int64_t interval_ms, int64_t burst,
                       int64_t now_ms);
void standing_charge(struct standing *standing, int64_t cost_ms, int64_t now_ms);
/* `error` is read only for a failure. */
void standing_note(struct standing *standing, enum outcome outcome, const char *error,
                   struct random *random, int64_t now_ms);
/* Adds what one process has learnt to what the others may have stored meanwhile. */
void standing_merge(struct standing *stored, const struct standing *news, int64_t now_ms);
