#include "app/lifecycle.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/log.h"
#include "executor/child.h"
#include "executor/journal.h"

#define TICK_MS 50
#define INTERRUPT_PATIENCE_MS (CHILD_GRACE_MS + 5 * SECOND_MS)

static const int signal_numbers[LIFECYCLE_SIGNALS] = {SIGTERM, SIGINT, SIGHUP};

static void enter(struct lifecycle *life, unsigned stage, int64_t duration_ms) {
    life->stage = stage;
    life->stage_ends_ms = clock_monotonic_ms(life->host->clock) + duration_ms;
}

void lifecycle_stop(struct lifecycle *life) {
    if (life->stage == LIFE_DRAINING) /* Asked again: no more grace. */
        enter(life, LIFE_DRAINING, 0);
    if (life->stage != LIFE_RUNNING)
        return;
    SCOPED(settings) *settings = host_settings(life->host);
    int64_t grace_seconds = life->gives_grace ? settings->core->shutdown_grace : 0;
    if (life->gives_grace)
        log_info("shutting down; active runs have %" PRId64 " s to finish", grace_seconds);
    journal_close(life->host->journal);
    enter(life, LIFE_DRAINING, grace_seconds * SECOND_MS);
}

static void close_handles(struct lifecycle *life) {
    if (life->stage == LIFE_OVER)
        return;
    life->stage = LIFE_OVER;
    cancel_raise(&life->stopped);
    for (size_t i = 0; i < LIFECYCLE_SIGNALS; i++)
        if (life->signals[i].data)
            uv_close((uv_handle_t *)&life->signals[i], NULL);
    if (life->tick.data)
        uv_close((uv_handle_t *)&life->tick, NULL);
    if (life->on_stopped)
        life->on_stopped(life);
}

/* A run is never shown as ended while its code runs, and only ending the process ends that code.
 * Nothing can be freed under it, and the next process to come recovers what is left. */
static void give_up(void) {
    log_error("a handler will not stop, or its result cannot be written; leaving its run to be "
              "recovered as interrupted");
    _exit(EXIT_FAILURE);
}

static void on_tick(uv_timer_t *tick) {
    struct lifecycle *life = tick->data;
    struct journal *journal = life->host->journal;
    journal_watch(journal);
    if (life->stage == LIFE_RUNNING)
        return;
    if (journal_is_drained(journal)) {
        close_handles(life);
        return;
    }
    bool is_overdue = clock_monotonic_ms(life->host->clock) >= life->stage_ends_ms;
    if (is_overdue && life->stage == LIFE_INTERRUPTING)
        give_up();
    if (is_overdue)
        enter(life, LIFE_INTERRUPTING, INTERRUPT_PATIENCE_MS);
    if (life->stage == LIFE_INTERRUPTING)
        journal_interrupt(journal, "its process was told to stop");
}

static void on_signal(uv_signal_t *handle, int number) {
    struct lifecycle *life = handle->data;
    if (number != SIGHUP || !life->on_hangup)
        lifecycle_stop(life);
    else if (life->stage == LIFE_RUNNING)
        life->on_hangup(life);
}

/* `nohup tidemark run ...` must outlive its terminal. */
static bool should_watch(const struct lifecycle *life, int number) {
    struct sigaction current;
    return number != SIGHUP || life->on_hangup || sigaction(number, NULL, &current) != 0 ||
           current.sa_handler != SIG_IGN;
}

static int start_handles(struct lifecycle *life) {
    int result = 0;
    for (size_t i = 0; i < LIFECYCLE_SIGNALS; i++) {
        if ((result = uv_signal_init(&life->loop, &life->signals[i])) != 0)
            return result;
        life->signals[i].data = life;
        if (should_watch(life, signal_numbers[i]) &&
            (result = uv_signal_start(&life->signals[i], on_signal, signal_numbers[i])) != 0)
            return result;
    }
    if ((result = uv_timer_init(&life->loop, &life->tick)) != 0)
        return result;
    life->tick.data = life;
    return uv_timer_start(&life->tick, on_tick, TICK_MS, TICK_MS);
}

bool lifecycle_init(struct lifecycle *life, tide_error *err) {
    int result = uv_loop_init(&life->loop);
    if (result == 0) {
        cancel_init(&life->stopped);
        if ((result = start_handles(life)) != 0)
            lifecycle_finish(life);
    }
    return result == 0 ||
           tide_fail(err, TIDE_FAILED, "cannot start the event loop: %s", uv_strerror(result));
}

void lifecycle_run(struct lifecycle *life) {
    while (uv_run(&life->loop, UV_RUN_DEFAULT) != 0)
        continue;
}

void lifecycle_finish(struct lifecycle *life) {
    close_handles(life);
    lifecycle_run(life);
    if (uv_loop_close(&life->loop) != 0)
        abort(); /* A handle was left open, which is a bug. */
    cancel_destroy(&life->stopped);
}
