#include "base/sync.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void must(int result) {
    if (result == 0)
        return;
    fprintf(stderr, "tidemark: a lock was misused: %s\n", strerror(result));
    abort();
}

void sync_init(pthread_mutex_t *mutex, pthread_cond_t *cond) {
    if (mutex)
        must(pthread_mutex_init(mutex, NULL));
    if (!cond)
        return;
    pthread_condattr_t monotonic;
    must(pthread_condattr_init(&monotonic));
    must(pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC));
    must(pthread_cond_init(cond, &monotonic));
    must(pthread_condattr_destroy(&monotonic));
}

void sync_destroy(pthread_mutex_t *mutex, pthread_cond_t *cond) {
    if (mutex)
        must(pthread_mutex_destroy(mutex));
    if (cond)
        must(pthread_cond_destroy(cond));
}

pthread_mutex_t *sync_lock(pthread_mutex_t *mutex) {
    must(pthread_mutex_lock(mutex));
    return mutex;
}

void sync_unlock(pthread_mutex_t *mutex) {
    must(pthread_mutex_unlock(mutex));
}

void sync_unlock_held(pthread_mutex_t **held) {
    sync_unlock(*held);
}

/* Deadlines are in microseconds, so that rounding never ends a wait early. */
int64_t sync_deadline(int64_t ms) {
    struct timespec now;
    must(clock_gettime(CLOCK_MONOTONIC, &now));
    return now.tv_sec * INT64_C(1000000) + now.tv_nsec / 1000 + 1 + ms * 1000;
}

bool sync_wait_until(pthread_cond_t *cond, pthread_mutex_t *mutex, int64_t deadline) {
    struct timespec until = {.tv_sec = deadline / 1000000, .tv_nsec = deadline % 1000000 * 1000};
    int result = pthread_cond_timedwait(cond, mutex, &until);
    if (result == ETIMEDOUT)
        return false;
    must(result);
    return true;
}

void sync_wait(pthread_cond_t *cond, pthread_mutex_t *mutex) {
    must(pthread_cond_wait(cond, mutex));
}

void sync_wake_one(pthread_cond_t *cond) {
    must(pthread_cond_signal(cond));
}

void sync_wake_all(pthread_cond_t *cond) {
    must(pthread_cond_broadcast(cond));
}

void sync_join(pthread_t thread) {
    must(pthread_join(thread, NULL));
}
