#include "jobs/sqltask/fuse.h"

#include <string.h>

static void go_off(void *fuse) {
    cancel_raise(&((struct fuse *)fuse)->signal);
}

void fuse_init(struct fuse *fuse, struct cancel *parent) {
    *fuse = (struct fuse){.parent = parent, .waker = {.wake = go_off, .arg = fuse}};
    cancel_init(&fuse->signal);
    cancel_init(&fuse->snuffed);
    cancel_watch(parent, &fuse->waker);
    if (cancel_is_raised(parent))
        go_off(fuse);
}

void fuse_drop(struct fuse *fuse) {
    fuse_snuff(fuse);
    cancel_unwatch(fuse->parent, &fuse->waker);
    cancel_destroy(&fuse->snuffed);
    cancel_destroy(&fuse->signal);
}

static void *burn(void *arg) {
    struct fuse *fuse = arg;
    tide_error snuffed;
    if (cancel_sleep(&fuse->snuffed, fuse->length_ms, &snuffed))
        go_off(fuse);
    return NULL;
}

bool fuse_light(struct fuse *fuse, int64_t ms, tide_error *err) {
    fuse->length_ms = ms;
    int result = pthread_create(&fuse->thread, NULL, burn, fuse);
    fuse->is_lit = result == 0;
    return fuse->is_lit ||
           tide_fail(err, TIDE_UNAVAILABLE, "cannot start a thread: %s", strerror(result));
}

bool fuse_snuff(struct fuse *fuse) {
    if (fuse->is_lit) {
        cancel_raise(&fuse->snuffed);
        sync_join(fuse->thread);
        fuse->is_lit = false;
    }
    return !cancel_is_raised(&fuse->signal);
}
