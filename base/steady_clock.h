/* steady_clock.h: a clock that does not believe a large step of the wall clock at once.
 *
 * When the wall clock parts from the monotonic one by over a minute, this one follows the monotonic
 * clock for ten minutes, and accepts the step only if it lasts. So a briefly wrong clock consumes
 * no real fire and moves no watermark. */
#pragma once

#include "base/clock.h"
#include "base/sync.h"

#define STEADY_TOLERANCE_MS MINUTE_MS
#define STEADY_DOUBT_MS (10 * MINUTE_MS)

struct steady_state {
    int64_t offset_ms;      /* Wall minus monotonic, as believed. */
    int64_t step_ms;        /* How far from that the doubted wall clock is; 0 if it is believed. */
    int64_t doubt_since_ms; /* Monotonic. */
};

/* The time to use, given a reading of each clock. Pure. */
int64_t steady_read(struct steady_state *state, int64_t wall_ms, int64_t monotonic_ms);

/* The same as a clock, over another. Any thread. */
struct steady_clock {
    struct clock clock;
    struct clock *source;
    pthread_mutex_t mutex;
    struct steady_state state;
};

void steady_clock_init(struct steady_clock *steady, struct clock *source);
void steady_clock_destroy(struct steady_clock *steady);
/* Takes over what another process on this host believes, having been there before a step. */
void steady_clock_adopt(struct steady_clock *steady, int64_t offset_ms);
/* The step that is in doubt now, or 0. */
int64_t steady_clock_doubt_ms(struct steady_clock *steady);
