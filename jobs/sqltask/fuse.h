/* fuse.h: a cancel signal that follows another, and that can also be set to go off by itself. It
 * limits a statement more finely than a server can: MySQL has no limit for one that writes. */
#pragma once

#include "base/cancel.h"

struct fuse {
    struct cancel signal;
    /* Private. */
    struct cancel *parent;
    struct cancel_waker waker;
    struct cancel snuffed;
    pthread_t thread;
    int64_t length_ms;
    bool is_lit;
};

void fuse_init(struct fuse *fuse, struct cancel *parent); /* It must not move afterwards. */
void fuse_drop(struct fuse *fuse);

bool fuse_light(struct fuse *fuse, int64_t ms, tide_error *err); /* Once. */
bool fuse_snuff(struct fuse *fuse); /* False if the signal has been raised. */
