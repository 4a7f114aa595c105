/* cancel.h: the signal that ends a run's waits. Any thread.
 *
 * Cancelling is cooperative: it cannot stop code that never looks. Every sleep, HTTP call and
 * query takes one of these and returns TIDE_CANCELLED soon after it is raised. Where a function
 * takes a signal, NULL is one that is never raised. */
#pragma once

#include <stdatomic.h>

#include "base/error.h"
#include "base/sync.h"

/* How to interrupt one wait. `wake` runs on the raising thread under the signal's lock: it must
 * be quick, and must not take a lock that is held around cancel_watch or cancel_unwatch. */
struct cancel_waker {
    void (*wake)(void *arg);
    void *arg;
    struct cancel_waker *next;
};

struct cancel {
    atomic_bool raised;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    struct cancel_waker *wakers;
};

void cancel_init(struct cancel *cancel);
void cancel_destroy(struct cancel *cancel);
void cancel_raise(struct cancel *cancel); /* For good; raising it again does nothing. */

bool cancel_is_raised(const struct cancel *cancel);
/* True to carry on; false with TIDE_CANCELLED. */
bool cancel_check(const struct cancel *cancel, tide_error *err);
bool cancel_sleep(struct cancel *cancel, int64_t ms, tide_error *err);

/* `waker` is called if the signal is raised between these two: check the signal after watching. */
void cancel_watch(struct cancel *cancel, struct cancel_waker *waker);
void cancel_unwatch(struct cancel *cancel, struct cancel_waker *waker);
