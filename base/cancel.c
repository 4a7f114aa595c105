#include "base/cancel.h"

#include <utlist.h>

void cancel_init(struct cancel *cancel) {
    atomic_init(&cancel->raised, false);
    sync_init(&cancel->mutex, &cancel->changed);
    cancel->wakers = NULL;
}

void cancel_destroy(struct cancel *cancel) {
    sync_destroy(&cancel->mutex, &cancel->changed);
}

void cancel_raise(struct cancel *cancel) {
    LOCKED(&cancel->mutex);
    if (atomic_exchange(&cancel->raised, true))
        return;
    sync_wake_all(&cancel->changed);
    for (struct cancel_waker *waker = cancel->wakers; waker; waker = waker->next)
        waker->wake(waker->arg);
}

bool cancel_is_raised(const struct cancel *cancel) {
    return cancel && cancel->raised;
}

bool cancel_check(const struct cancel *cancel, tide_error *err) {
    return !cancel_is_raised(cancel) || tide_fail(err, TIDE_CANCELLED, "cancelled");
}

static void wait_for_signal(struct cancel *cancel, int64_t ms) {
    LOCKED(&cancel->mutex);
    int64_t deadline = sync_deadline(ms);
    while (!cancel->raised && sync_wait_until(&cancel->changed, &cancel->mutex, deadline))
        continue;
}

bool cancel_sleep(struct cancel *cancel, int64_t ms, tide_error *err) {
    if (ms > 0 && cancel) {
        wait_for_signal(cancel, ms);
    } else if (ms > 0) {
        struct cancel never;
        cancel_init(&never);
        wait_for_signal(&never, ms);
        cancel_destroy(&never);
    }
    return cancel_check(cancel, err);
}

void cancel_watch(struct cancel *cancel, struct cancel_waker *waker) {
    if (!cancel)
        return;
    LOCKED(&cancel->mutex);
    LL_PREPEND(cancel->wakers, waker);
}

void cancel_unwatch(struct cancel *cancel, struct cancel_waker *waker) {
    if (!cancel)
        return;
    LOCKED(&cancel->mutex);
    LL_DELETE(cancel->wakers, waker);
}
