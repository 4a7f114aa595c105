/* lifecycle.h: the loop of a process that executes runs: its signals, its watch over timeouts, and
 * the steps of shutting down. Loop thread only. */
#pragma once

#include <uv.h>

#include "executor/host.h"

enum { LIFECYCLE_SIGNALS = 3 };

struct lifecycle {
    /* Set these, then call lifecycle_init. */
    struct host *host;
    bool gives_grace;                           /* A stop lets active runs finish first. */
    void (*on_hangup)(struct lifecycle *life);  /* Optional: without it, SIGHUP is a stop. */
    void (*on_stopped)(struct lifecycle *life); /* Optional: close your own handles here. */

    uv_loop_t loop;
    struct cancel stopped; /* Raised when the last run has ended, for work on other threads. */
    uv_signal_t signals[LIFECYCLE_SIGNALS];
    uv_timer_t tick;
    enum { LIFE_RUNNING, LIFE_DRAINING, LIFE_INTERRUPTING, LIFE_OVER } stage;
    int64_t stage_ends_ms; /* Monotonic. */
};

/* From here on signals are kept for the loop. After success, end with lifecycle_finish. */
bool lifecycle_init(struct lifecycle *life, tide_error *err);
/* Runs the loop until a stop has run its course. The host must have started. */
void lifecycle_run(struct lifecycle *life);
void lifecycle_stop(struct lifecycle *life); /* As SIGTERM does. */
/* Closes the loop, whether or not it has run. */
void lifecycle_finish(struct lifecycle *life);
