/* pool.h: a bounded pool of threads, grown on demand, for blocking work. Any thread. */
#pragma once

#include <stddef.h>

#include "base/error.h"

struct pool;

/* The caller's memory, usually inside a larger struct, held until `run` is called or the task is
 * withdrawn. Whoever submits tasks bounds their number. */
struct task {
    void (*run)(struct task *task);
    struct task *prev, *next; /* The pool's. */
};

/* Starts the first thread, so that whatever is submitted is sure to run. */
struct pool *pool_new(size_t most_threads, tide_error *err);
void pool_free(struct pool *pool); /* Waits for every task. Accepts NULL. */

void pool_submit(struct pool *pool, struct task *task);
/* True if `task` had not begun, and now never will. */
bool pool_withdraw(struct pool *pool, struct task *task);
/* How many more tasks would begin at once. */
size_t pool_room(struct pool *pool);

/* Calls `each` for every index below `count`, on this thread and up to `width` - 1 others. It
 * never waits for a thread to come free, so it cannot deadlock when the pool is full. */
void pool_for_each(struct pool *pool, size_t count, size_t width,
                   void (*each)(size_t index, void *arg), void *arg);
