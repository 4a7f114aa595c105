#include "executor/execution.h"

#include <inttypes.h>
#include <string.h>

#include "base/json.h"
#include "base/secret.h"
#include "base/text.h"
#include "executor/journal.h"

#define WORKER_PATIENCE_MS (SECOND_MS / 2)
#define DEAF_AFTER_MS (5 * SECOND_MS)
#define REMOTE_DEAF_AFTER_MS MINUTE_MS
enum { PROGRESS_LIMIT = 200, LONGEST_POSTPONEMENT_SECONDS = 7 * 86400 };

static int64_t monotonic_ms(const struct execution *execution) {
    return clock_monotonic_ms(execution->env.host->clock);
}

struct execution *execution_new(struct host *host, const struct run *run, int64_t next_fire_ms) {
    struct execution *execution = mem_alloc(sizeof *execution);
    *execution = (struct execution){
        .handle = {.env = &execution->env,
                   .id = run->id,
                   .first_id = run->first_id,
                   .attempt = run->attempt,
                   .due_ms = run->due_ms,
                   .next_fire_ms = next_fire_ms,
                   .shard_index = run->shard,
                   .shard_count = run->shard_count},
        .env = env_open(host, 0, &execution->cancel),
        .runner = run->target ? host->remote_runner : &worker_runner,
        .job = mem_strdup(run->job),
        .handler_name = mem_strdup(run->handler),
        .params = mem_strdup(run->params),
        .owner = run->owner,
        .timeout_ms = run->timeout_seconds * SECOND_MS,
        .since_ms = clock_monotonic_ms(host->clock),
        .began_ms = NEVER_MS,
        .log.lines = run->log_lines,
        .outcome.not_before_ms = NEVER_MS,
    };
    execution->handle.job = execution->job;
    if (run->address) { /* It began under another watcher, and its timeout counts from then. */
        execution->began_ms = run->started_ms;
        execution->since_ms -= MAX(clock_wall_ms(host->clock) - run->started_ms, 0);
    }
    cancel_init(&execution->cancel);
    sync_init(&execution->mutex, NULL);
    return execution;
}

void execution_free(struct execution *execution) {
    if (execution->runner->release)
        execution->runner->release(execution);
    tide_env_drop(&execution->env);
    cancel_destroy(&execution->cancel);
    sync_destroy(&execution->mutex, NULL);
    run_log_drop(&execution->log);
    json_decref(execution->handle.result);
    free(execution->job);
    free(execution->handler_name);
    free(execution->params);
    free(execution->stop_reason);
    free(execution->progress);
    free(execution->outcome.message);
    free(execution->outcome.result);
    free(execution);
}

bool execution_begin(struct execution *execution) {
    /* The lease first: taking a new one stops the runs of the old before it shows here. */
    bool holds_lease = journal_holds_lease(execution->env.host->journal);
    LOCKED(&execution->mutex);
    if (!holds_lease || execution->stop_reason)
        return false;
    execution->handle.result = json_object();
    execution->since_ms = monotonic_ms(execution);
    execution->began_ms = tide_now_ms(&execution->env);
    return true;
}

/* A result that cannot be kept is replaced by a note, and never costs the run its row. */
static char *result_text(const json_t *result) {
    if (json_object_size(result) == 0)
        return NULL;
    FREED char *text = json_dumps(result, JSON_COMPACT | JSON_REAL_PRECISION(JSON_DIGITS));
    if (!text)
        return mem_strdup("{\"shortened\":\"the result was not valid JSON\"}");
    if (strlen(text) > RUN_RESULT_LIMIT)
        return mem_strdup("{\"shortened\":\"the result was larger than 256 KiB\"}");
    return secret_safe_copy(text, RUN_RESULT_LIMIT);
}

/* A handler that was asked to stop may have skipped work, so its "success" is not believed. */
static char *decide_outcome(struct execution *execution, enum run_event event,
                            const char *message) {
    struct outcome *outcome = &execution->outcome;
    bool is_killed = execution->stop_reason && execution->stop_event == ON_KILL;
    if (execution->began_ms == NEVER_MS && !is_killed) {
        outcome->event = ON_PUT_BACK;
        return NULL;
    }
    if (execution->stop_reason) {
        outcome->event = execution->stop_event;
        if (event == ON_SUCCESS && execution->began_ms != NEVER_MS)
            return mem_format("%s; the handler went on, and reported success",
                              execution->stop_reason);
        return event == ON_INTERRUPT ? mem_format("%s; %s", execution->stop_reason, message)
                                     : mem_strdup(execution->stop_reason);
    }
    outcome->event =
        event == ON_FAILURE && outcome->not_before_ms != NEVER_MS ? ON_PUT_BACK : event;
    if (message && *message)
        return mem_strdup(message);
    return event == ON_SUCCESS ? NULL : mem_strdup("the handler failed and gave no reason");
}

static void record_end(struct execution *execution, enum run_event event, const char *given,
                       char *result) {
    LOCKED(&execution->mutex);
    struct outcome *outcome = &execution->outcome;
    FREED char *message = decide_outcome(execution, event, given);
    outcome->message = message ? secret_safe_copy(message, RUN_MESSAGE_LIMIT) : NULL;
    outcome->result = result;
    outcome->ended_ms = tide_now_ms(&execution->env);
    run_log_close(&execution->log, outcome->ended_ms);
    execution->ended = true;
}

void execution_conclude(struct execution *execution, enum run_event event, const char *message) {
    struct journal *journal = execution->env.host->journal;
    record_end(execution, event, message, result_text(execution->handle.result));
    journal_wake(journal);
}

void execution_end(struct execution *execution, const tide_error *failure) {
    execution_conclude(execution, failure ? ON_FAILURE : ON_SUCCESS,
                       failure ? failure->text : NULL);
}

void execution_let_go(struct execution *execution) {
    execution->outcome.lets_go = true; /* Nobody reads it before `ended` is set. */
    execution_end(execution, NULL);
}

static bool note_stop(struct execution *execution, enum run_event event, const char *reason) {
    LOCKED(&execution->mutex);
    bool too_late_to_give_back = event == ON_PUT_BACK && execution->began_ms != NEVER_MS;
    if (execution->stop_reason || execution->ended || too_late_to_give_back)
        return false;
    execution->stop_event = event;
    execution->stop_reason = mem_strdup(reason);
    execution->since_ms = monotonic_ms(execution);
    return true;
}

void execution_stop(struct execution *execution, enum run_event event, const char *reason) {
    if (event == ON_INTERRUPT && execution->runner->is_remote) {
        execution->must_let_go = true;
        return;
    }
    if (!note_stop(execution, event, reason))
        return;
    cancel_raise(&execution->cancel);
    execution->runner->cancel(execution);
}

enum trouble { NO_TROUBLE, NO_WORKER, OVERTIME, DEAF };

static enum trouble find_trouble(struct execution *execution) {
    LOCKED(&execution->mutex);
    int64_t elapsed_ms = monotonic_ms(execution) - execution->since_ms;
    if (execution->ended || execution->reported_deaf)
        return NO_TROUBLE;
    if (execution->stop_reason) {
        int64_t usual_ms = execution->runner->is_remote ? REMOTE_DEAF_AFTER_MS : DEAF_AFTER_MS;
        execution->reported_deaf = elapsed_ms > usual_ms + execution->stopping_ms;
        return execution->reported_deaf ? DEAF : NO_TROUBLE;
    }
    if (execution->began_ms == NEVER_MS)
        return elapsed_ms > WORKER_PATIENCE_MS ? NO_WORKER : NO_TROUBLE;
    if (execution->runner->is_remote && execution->runner->may_have_ended(execution))
        return NO_TROUBLE;
    return execution->timeout_ms > 0 && elapsed_ms > execution->timeout_ms ? OVERTIME : NO_TROUBLE;
}

static void report_deaf(struct execution *execution) {
    FREED char *text = mem_format("run %" PRId64 " was asked to stop (%s) and is still running",
                                  execution->handle.id, execution->stop_reason);
    tide_log(&execution->handle, "%s", text);
    tide_alarm(&execution->env, "run_ignores_stop",
               *execution->job ? execution->job : execution->handler_name, "%s", text);
}

bool execution_watch(struct execution *execution) {
    enum trouble trouble = find_trouble(execution);
    if (trouble == NO_WORKER) {
        execution_stop(execution, ON_PUT_BACK, "no worker is free");
    } else if (trouble == OVERTIME) {
        FREED char *reason =
            mem_format("timed out after %" PRId64 " s", execution->timeout_ms / SECOND_MS);
        execution_stop(execution, ON_TIMEOUT, reason);
    } else if (trouble == DEAF) {
        report_deaf(execution);
    }
    if (execution->runner->tick)
        execution->runner->tick(execution);
    return trouble == NO_WORKER;
}

/* What a handler calls. */

static struct execution *execution_of(tide_run *run) {
    return CONTAINER_OF(run, struct execution, handle);
}

void execution_allow_for_stopping(tide_run *run, int64_t ms) {
    struct execution *execution = execution_of(run);
    LOCKED(&execution->mutex);
    execution->stopping_ms = ms;
}

void tide_log(tide_run *run, const char *format, ...) {
    SCOPED(buf) text = {0};
    va_list args;
    va_start(args, format);
    buf_vprintf(&text, format, args);
    va_end(args);
    FREED char *line = secret_safe_copy(buf_text(&text), RUN_LOG_LINE_LIMIT);
    struct execution *execution = execution_of(run);
    LOCKED(&execution->mutex);
    if (execution->ended) /* A report of deafness can come just too late. */
        return;
    run_log_add(&execution->log, tide_now_ms(run->env), line);
    execution->has_news |= execution->log.unsaved != NULL;
}

void tide_progress(tide_run *run, int64_t done, int64_t total, const char *what) {
    FREED char *safe = secret_safe_copy(what ? what : "", PROGRESS_LIMIT);
    json_auto_t *progress =
        json_pack("{sI sI ss}", "done", (json_int_t)done, "total", (json_int_t)total, "what", safe);
    struct execution *execution = execution_of(run);
    LOCKED(&execution->mutex);
    free(execution->progress);
    execution->progress = json_write(progress);
    execution->has_news = true;
}

void tide_give_up(tide_run *run) {
    struct execution *execution = execution_of(run);
    LOCKED(&execution->mutex);
    execution->outcome.is_final = true;
}

void tide_run_again(tide_run *run, int64_t seconds) {
    int64_t wait_ms = MAX(1, MIN(seconds, LONGEST_POSTPONEMENT_SECONDS)) * SECOND_MS;
    struct execution *execution = execution_of(run);
    LOCKED(&execution->mutex);
    execution->outcome.not_before_ms = tide_now_ms(run->env) + wait_ms;
}
