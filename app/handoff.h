/* handoff.h: takes blocking work from the loop to a pool of threads, and its answer back.
 * Loop thread only. */
#pragma once

#include <uv.h>

#include "base/cancel.h"
#include "base/pool.h"

struct handoff;

/* The caller's memory, usually inside a larger struct, held until `finish` is called. */
struct errand {
    void (*work)(struct errand *errand, struct cancel *closing); /* On one of the threads. */
    void (*finish)(struct errand *errand);                       /* Then on the loop. */

    struct task task; /* The rest is the handoff's. */
    struct handoff *handoff;
    struct errand *prev, *next;
};

struct handoff *handoff_new(uv_loop_t *loop, size_t most_threads, tide_error *err);
void handoff_submit(struct handoff *handoff, struct errand *errand);
/* Hurries the errands in hand, and frees itself after the last: run the loop. Accepts NULL. */
void handoff_close(struct handoff *handoff);
