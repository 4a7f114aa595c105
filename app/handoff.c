#include "app/handoff.h"

#include <utlist.h>

#include "base/mem.h"

struct handoff {
    struct pool *threads;
    struct cancel closing;
    size_t in_hand;
    uv_async_t wake;
    pthread_mutex_t mutex;
    struct errand *finished; /* Under the mutex. */
};

static void perform(struct task *task) {
    struct errand *errand = CONTAINER_OF(task, struct errand, task);
    struct handoff *handoff = errand->handoff;
    errand->work(errand, &handoff->closing);
    sync_lock(&handoff->mutex);
    DL_APPEND(handoff->finished, errand);
    sync_unlock(&handoff->mutex);
    if (uv_async_send(&handoff->wake) != 0)
        abort(); /* It fails only for a handle that is not an async one. */
}

void handoff_submit(struct handoff *handoff, struct errand *errand) {
    errand->task.run = perform;
    errand->handoff = handoff;
    handoff->in_hand++;
    pool_submit(handoff->threads, &errand->task);
}

static void on_closed(uv_handle_t *handle) {
    struct handoff *handoff = handle->data;
    cancel_destroy(&handoff->closing);
    sync_destroy(&handoff->mutex, NULL);
    free(handoff);
}

static void close_if_done(struct handoff *handoff) {
    uv_handle_t *wake = (uv_handle_t *)&handoff->wake;
    if (!cancel_is_raised(&handoff->closing) || handoff->in_hand > 0 || uv_is_closing(wake))
        return;
    pool_free(handoff->threads); /* They are idle, or just about to be. */
    uv_close(wake, on_closed);
}

static struct errand *take_finished(struct handoff *handoff) {
    LOCKED(&handoff->mutex);
    return TAKE(handoff->finished);
}

static void on_wake(uv_async_t *wake) {
    struct handoff *handoff = wake->data;
    for (struct errand *errand = take_finished(handoff), *next; errand; errand = next) {
        next = errand->next;
        errand->finish(errand);
        handoff->in_hand--;
    }
    close_if_done(handoff);
}

struct handoff *handoff_new(uv_loop_t *loop, size_t most_threads, tide_error *err) {
    struct pool *threads = pool_new(most_threads, err);
    if (!threads)
        return NULL;
    struct handoff *handoff = mem_alloc(sizeof *handoff);
    int result = uv_async_init(loop, &handoff->wake, on_wake);
    if (result != 0) {
        pool_free(threads);
        free(handoff);
        tide_fail(err, TIDE_FAILED, "cannot wake the event loop: %s", uv_strerror(result));
        return NULL;
    }
    handoff->threads = threads;
    handoff->wake.data = handoff;
    cancel_init(&handoff->closing);
    sync_init(&handoff->mutex, NULL);
    return handoff;
}

void handoff_close(struct handoff *handoff) {
    if (!handoff)
        return;
    cancel_raise(&handoff->closing);
    close_if_done(handoff);
}
