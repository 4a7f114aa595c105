/* flight.h: a run on an xxl-job executor, as the node that watches it sees it.
 *
 *     choose an address, commit it, /run; then /log, /idleBeat, /kill; then a report or silence
 *
 * A flight holds no thread. It takes one step at a time on the host's couriers, and only the step
 * touches its members, but for the atomic ones. The report comes through job_log, from whichever
 * node the executor called. */
#pragma once

#include "executor/execution.h"
#include "executor/xxl/wire.h"
#include "scheduler/remote/hangs.h"
#include "scheduler/remote/routing.h"

/* An executor that could not deliver a result tries again every 30 s. With the probes before and
 * after, a lost run is still found out within the minute. */
#define FLIGHT_PATIENCE_MS (40 * SECOND_MS)

/* The module's state, which all flights share. */
struct tower {
    struct http_client *client;
    struct hangs hangs;
    pthread_mutex_t mutex;
    struct routing routing;   /* Under the mutex, */
    json_t *trigger_speakers; /* as is this set of addresses, whose /run is named /trigger. */
};

struct flight {
    struct execution *execution;
    struct tower *tower;
    struct target *target;
    char *address;           /* NULL until one is chosen. */
    int64_t sent_ms;         /* The `logDateTime`, by which an executor finds its log file. */
    bool is_sent;            /* Or may have been, which forbids sending it again just as much. */
    const char *how_it_went; /* What is known of the sending, as in "was given it". */
    struct cancel letting_go;

    int64_t next_line;
    bool is_log_too_large;
    bool is_kill_sent;
    /* All monotonic. */
    int64_t began_ms, next_log_ms, next_probe_ms, next_kill_ms;
    int64_t doubt_since_ms; /* NEVER_MS while the executor says that it is busy with the job. */

    atomic_bool is_stepping;
    atomic_bool has_news;
    atomic_bool may_have_ended; /* Its executor is idle, or has yet to be asked by this watcher. */
    _Atomic int64_t next_step_ms;
    json_t *_Atomic report;
};

extern const struct runner flight_runner;

/* What a step comes to. After FLIGHT_OVER the flight may be freed at any moment. */
enum flight_step { FLIGHT_GOES_ON, FLIGHT_OVER };

enum flight_step flight_send(struct flight *flight);  /* flight_send.c */
enum flight_step flight_watch(struct flight *flight); /* flight_watch.c */

/* For those two. */
int64_t flight_now_ms(const struct flight *flight); /* Monotonic. */
bool flight_is_stopping(const struct flight *flight);
enum flight_step flight_conclude(struct flight *flight, enum run_event event, const char *format,
                                 ...) TIDE_PRINTF(3);
/* Takes over `body`. A refusal of the call itself, as for a wrong token, counts as no answer. */
bool flight_call(struct flight *flight, const char *address, const char *path, json_t *body,
                 struct xxl_reply *reply, tide_error *err);
json_t *flight_job_key(const struct flight *flight); /* The body of /idleBeat and /kill. */
