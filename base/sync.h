/* sync.h: locks held by scope, and waits on the monotonic clock.
 *
 * These calls fail only when misused, which is a bug, so a failure ends the process. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

/* Holds `mutex` until the end of the scope. One to a scope. */
#define LOCKED(mutex) \
    __attribute__((cleanup(sync_unlock_held), unused)) sync_held held_ = sync_lock(mutex)
typedef pthread_mutex_t *sync_held;

void sync_init(pthread_mutex_t *mutex, pthread_cond_t *cond);    /* Either may be NULL. */
void sync_destroy(pthread_mutex_t *mutex, pthread_cond_t *cond); /* Either may be NULL. */
pthread_mutex_t *sync_lock(pthread_mutex_t *mutex);
void sync_unlock(pthread_mutex_t *mutex);
void sync_unlock_held(pthread_mutex_t **held);

/* The real time `ms` from now, for sync_wait_until. Waits never use an injected clock. */
int64_t sync_deadline(int64_t ms);
/* Returns false once the deadline has passed. May wake early: call it in a loop. */
bool sync_wait_until(pthread_cond_t *cond, pthread_mutex_t *mutex, int64_t deadline);
/* Only for a wait that something else bounds; say what. */
void sync_wait(pthread_cond_t *cond, pthread_mutex_t *mutex);
void sync_wake_one(pthread_cond_t *cond);
void sync_wake_all(pthread_cond_t *cond);

void sync_join(pthread_t thread);
