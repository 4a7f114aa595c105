#include "sql/gate.h"

#include <utlist.h>

struct gate_waiter {
    pthread_mutex_t mutex; /* Taken after the gate's. */
    pthread_cond_t woken;
    bool admitted; /* Written under both locks. */
    struct gate_waiter *prev, *next;
};

void gate_init(struct gate *gate, size_t places) {
    *gate = (struct gate){.vacancies = places};
    sync_init(&gate->mutex, NULL);
}

void gate_destroy(struct gate *gate) {
    sync_destroy(&gate->mutex, NULL);
}

static bool enter_or_queue(struct gate *gate, struct gate_waiter *waiter) {
    LOCKED(&gate->mutex);
    if (gate->vacancies == 0) {
        DL_APPEND(gate->queue, waiter);
        return false;
    }
    gate->vacancies--;
    return true;
}

static void wake(void *arg) {
    struct gate_waiter *waiter = arg;
    LOCKED(&waiter->mutex);
    sync_wake_one(&waiter->woken);
}

static void wait_for_turn(struct gate_waiter *waiter, struct cancel *cancel, int64_t deadline) {
    struct cancel_waker waker = {.wake = wake, .arg = waiter};
    cancel_watch(cancel, &waker);
    sync_lock(&waiter->mutex);
    while (!waiter->admitted && !cancel_is_raised(cancel) &&
           sync_wait_until(&waiter->woken, &waiter->mutex, deadline))
        continue;
    sync_unlock(&waiter->mutex);
    cancel_unwatch(cancel, &waker);
}

/* Returns whether a place was handed over, which may have happened after the wait ended. */
static bool leave_queue(struct gate *gate, struct gate_waiter *waiter) {
    LOCKED(&gate->mutex);
    if (!waiter->admitted)
        DL_DELETE(gate->queue, waiter);
    return waiter->admitted;
}

bool gate_enter(struct gate *gate, struct cancel *cancel, int64_t deadline) {
    struct gate_waiter waiter = {0};
    sync_init(&waiter.mutex, &waiter.woken);
    bool entered = enter_or_queue(gate, &waiter);
    if (!entered) {
        wait_for_turn(&waiter, cancel, deadline);
        entered = leave_queue(gate, &waiter);
    }
    sync_destroy(&waiter.mutex, &waiter.woken);
    return entered;
}

static void admit(struct gate_waiter *waiter) {
    LOCKED(&waiter->mutex);
    waiter->admitted = true;
    sync_wake_one(&waiter->woken);
}

/* The place is handed over rather than freed, so that the leaver cannot take it straight back. */
void gate_leave(struct gate *gate) {
    LOCKED(&gate->mutex);
    struct gate_waiter *first = gate->queue;
    if (!first) {
        gate->vacancies++;
        return;
    }
    DL_DELETE(gate->queue, first);
    admit(first);
}
