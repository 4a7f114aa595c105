/* execution.h: a run while this process executes it, from the commit that starts it to the commit
 * that records its end. The journal, the loop and the run's workers all reach it: every member
 * under `mutex` is theirs only through the functions here. */
#pragma once

#include "executor/host.h"
#include "executor/run_log.h"
#include "executor/turn.h"

struct execution;

/* Where a run executes. Blocking, timeouts, retries and recording exist once, above this. */
struct runner {
    /* Must lead to one execution_end, now or later, with execution_begin before any of its code. */
    void (*start)(struct execution *execution, const struct run *run);
    /* Asks it to stop; the cancel signal is already raised. Any thread. */
    void (*cancel)(struct execution *execution);

    /* Its runs hold no worker and outlive this process, which lets go of them rather than
     * interrupt them. Only such a runner has the rest. */
    bool is_remote;
    bool (*count_places)(struct host *host, struct turn *turn, const struct run *run, size_t *count,
                         tide_error *err);
    void (*follow)(struct execution *execution, const struct run *run); /* After each commit. */
    /* While it says so the timeout waits: a result that is late may be of a run that was not. */
    bool (*may_have_ended)(const struct execution *execution);
    void (*tick)(struct execution *execution); /* On the loop thread, several times a second. */
    void (*release)(struct execution *execution);
};

/* A thread of the host's pool. */
extern const struct runner worker_runner;

/* How an execution ended. It never changes once `ended` is set. */
struct outcome {
    enum run_event event;
    int64_t ended_ms;
    char *message, *result;
    bool is_final;         /* Use no retry. */
    int64_t not_before_ms; /* With ON_PUT_BACK. */
    bool lets_go;          /* The run has not ended: only our part in it has. */
};

struct execution {
    tide_run handle; /* What the handler is given. */
    struct tide_env env;
    struct cancel cancel;
    const struct runner *runner;
    char *job, *handler_name, *params;
    int64_t owner;
    int64_t timeout_ms;
    struct task task;   /* The runner's, */
    void *runner_state; /* and so is this. */
    atomic_bool must_let_go;

    pthread_mutex_t mutex;
    int64_t
        since_ms; /* Monotonic: when it was made, began, or was asked to stop, whichever last. */
    int64_t began_ms; /* NEVER_MS until its code begins. */
    enum run_event stop_event;
    char *stop_reason;   /* NULL until it is asked to stop. */
    int64_t stopping_ms; /* What it may take to stop, beyond the usual. */
    bool reported_deaf;
    struct run_log log;
    char *progress;
    bool has_news; /* Lines or progress that the journal has not taken. */
    bool ended;
    struct outcome outcome;

    /* The crew's. */
    UT_hash_handle hh;
    int64_t collected_lines;
    bool collected_end;
};

struct execution *execution_new(struct host *host, const struct run *run, int64_t next_fire_ms);
void execution_free(struct execution *execution);

/* For runners. False if it must not begin after all; it still has to be ended. */
bool execution_begin(struct execution *execution);
/* `failure` is NULL for success. The journal may free the execution as soon as this is called. */
void execution_end(struct execution *execution, const tide_error *failure);
/* The same for a runner that learns of other ends than those two. `message` may be NULL. */
void execution_conclude(struct execution *execution, enum run_event event, const char *message);
void execution_let_go(struct execution *execution); /* In place of either. */

/* It will end with `event`, once its code has stopped. The first reason given stands. */
void execution_stop(struct execution *execution, enum run_event event, const char *reason);

/* For a handler that needs `ms` to stop in good order, and is not ignoring the signal meanwhile. */
void execution_allow_for_stopping(tide_run *run, int64_t ms);

/* Enforces the timeout, gives back a run that has found no worker, and reports one that ignores its
 * signal. Returns true if it was given back. */
bool execution_watch(struct execution *execution);
