#include "base/pool.h"

#include <stdatomic.h>
#include <string.h>
#include <utlist.h>

#include "base/mem.h"
#include "base/sync.h"

struct pool {
    pthread_mutex_t mutex;
    pthread_cond_t work;
    struct task *waiting;
    size_t unfinished; /* Tasks waiting or begun. */
    size_t thread_count, idle_count, most_threads;
    bool is_calling; /* A thread has been woken or started, and has not looked yet. */
    bool closing;
    pthread_t threads[];
};

static void *work(void *arg);

static int add_thread(struct pool *pool) {
    int result = pthread_create(&pool->threads[pool->thread_count], NULL, work, pool);
    pool->thread_count += result == 0;
    return result;
}

/* One thread is called at a time, and it calls the next if tasks are left. So a burst of quick
 * tasks is done by a few threads, rather than by hundreds that fight over the cores. */
static void call_thread(struct pool *pool) {
    if (!pool->waiting || pool->is_calling)
        return;
    if (pool->idle_count > 0) {
        pool->is_calling = true;
        sync_wake_one(&pool->work);
    } else if (pool->thread_count < pool->most_threads && !pool->closing) {
        /* If the system refuses a thread, those that we have will get to the task. */
        pool->is_calling = add_thread(pool) == 0;
    }
}

/* Returns NULL when the pool closes; that is what bounds the wait. */
static struct task *take_task(struct pool *pool, bool is_new) {
    LOCKED(&pool->mutex);
    pool->unfinished -= !is_new;
    pool->is_calling &= !is_new;
    while (!pool->waiting && !pool->closing) {
        pool->idle_count++;
        sync_wait(&pool->work, &pool->mutex);
        pool->idle_count--;
        pool->is_calling = false;
    }
    struct task *task = pool->waiting;
    if (task) {
        DL_DELETE(pool->waiting, task);
        task->prev = NULL;
        call_thread(pool);
    }
    return task;
}

static void *work(void *arg) {
    for (struct task *task = take_task(arg, true); task; task = take_task(arg, false))
        task->run(task);
    return NULL;
}

struct pool *pool_new(size_t most_threads, tide_error *err) {
    struct pool *pool = mem_alloc(sizeof *pool + most_threads * sizeof(pthread_t));
    sync_init(&pool->mutex, &pool->work);
    pool->most_threads = most_threads;
    sync_lock(&pool->mutex);
    int result = add_thread(pool);
    pool->is_calling = true;
    sync_unlock(&pool->mutex);
    if (result == 0)
        return pool;
    pool_free(pool);
    tide_fail(err, TIDE_UNAVAILABLE, "cannot start a thread: %s", strerror(result));
    return NULL;
}

void pool_free(struct pool *pool) {
    if (!pool)
        return;
    sync_lock(&pool->mutex);
    pool->closing = true;
    sync_wake_all(&pool->work);
    sync_unlock(&pool->mutex);
    for (size_t i = 0; i < pool->thread_count; i++)
        sync_join(pool->threads[i]);
    sync_destroy(&pool->mutex, &pool->work);
    free(pool);
}

void pool_submit(struct pool *pool, struct task *task) {
    LOCKED(&pool->mutex);
    DL_APPEND(pool->waiting, task);
    pool->unfinished++;
    call_thread(pool);
}

bool pool_withdraw(struct pool *pool, struct task *task) {
    LOCKED(&pool->mutex);
    if (!task->prev)
        return false;
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): its `prev` shows that it waits. */
    DL_DELETE(pool->waiting, task);
    task->prev = NULL;
    pool->unfinished--;
    return true;
}

size_t pool_room(struct pool *pool) {
    LOCKED(&pool->mutex);
    return pool->most_threads - MIN(pool->unfinished, pool->most_threads);
}

struct fan {
    void (*each)(size_t index, void *arg);
    void *arg;
    size_t count;
    atomic_size_t next_index;
    pthread_mutex_t mutex;
    pthread_cond_t helper_left;
    size_t helpers_out;
};

struct helper {
    struct task task;
    struct fan *fan;
};

static void take_indexes(struct fan *fan) {
    for (size_t index; (index = fan->next_index++) < fan->count;)
        fan->each(index, fan->arg);
}

static void leave(struct fan *fan) {
    LOCKED(&fan->mutex);
    fan->helpers_out--;
    sync_wake_one(&fan->helper_left);
}

static void help(struct task *task) {
    struct fan *fan = CONTAINER_OF(task, struct helper, task)->fan;
    take_indexes(fan);
    leave(fan);
}

/* Every helper still out is inside `each`, whose own waits are bounded. */
static void wait_for_helpers(struct fan *fan) {
    LOCKED(&fan->mutex);
    while (fan->helpers_out > 0)
        sync_wait(&fan->helper_left, &fan->mutex);
}

void pool_for_each(struct pool *pool, size_t count, size_t width,
                   void (*each)(size_t index, void *arg), void *arg) {
    size_t room = pool_room(pool);
    size_t spare = room - MIN(room, pool->most_threads / 4); /* A quarter is left for other work. */
    size_t helper_count = MIN(MAX(MIN(width, count), 1) - 1, spare);
    struct fan fan = {.each = each, .arg = arg, .count = count, .helpers_out = helper_count};
    sync_init(&fan.mutex, &fan.helper_left);
    FREED struct helper *helpers = mem_array(helper_count, sizeof *helpers);
    for (size_t i = 0; i < helper_count; i++) {
        helpers[i] = (struct helper){.task.run = help, .fan = &fan};
        pool_submit(pool, &helpers[i].task);
    }
    take_indexes(&fan);
    for (size_t i = 0; i < helper_count; i++)
        if (pool_withdraw(pool, &helpers[i].task))
            leave(&fan);
    wait_for_helpers(&fan);
    sync_destroy(&fan.mutex, &fan.helper_left);
}
