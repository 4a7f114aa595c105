/* turn.h: one transaction of the journal, and everything that can happen to a run in it.
 *
 * A turn holds the store's one lock and sees lanes that match job_log, so what it decides holds for
 * every process. Its changes are made in memory and written together when it ends; if that fails
 * they are thrown away with the lanes. Journal thread only. */
#pragma once

#include "executor/alarm.h"
#include "executor/lanes.h"

/* New rows in one commit, roughly: enough to share its cost, few enough to keep it short. */
enum { TURN_ROWS = 2000 };

struct turn {
    struct db *db;
    int64_t now_ms;
    int64_t revision; /* Stamp it on every row that other processes cache, and set `changed`. */
    bool changed;
    bool edited_jobs;  /* A call sets it to have the fire source read them again. */
    bool closed;       /* This process is shutting down, and accepts no more runs. */
    int64_t owner;     /* This process's; 0 if it executes nothing. */
    size_t node_count; /* The daemons that take work. */
    struct lanes *lanes;

    /* The rest is turn.c's and the ledger's. */
    struct random *random;
    int64_t first_new_id, next_id;
    struct run *unsaved, *last_unsaved;
    struct alarm *alarms;
};

/* Each of these two takes over a run from run_new and gives it its id. The pointer stays good until
 * the turn ends. */
/* Queues it, or discards it, as `rules` say. */
void turn_submit(struct turn *turn, struct run *run, const struct lane_rules *rules);
/* Records it as missed, and raises the alarm. */
void turn_miss(struct turn *turn, struct run *run, const char *why);
bool turn_is_full(const struct turn *turn);
bool turn_accepts(const struct turn *turn, tide_error *err); /* Ask before submitting a request. */

/* These take a run that is in a lane. It may have left it when they return. */
void turn_start(struct turn *turn, struct run *run, const char *node, bool idempotent);
/* Makes a queued run the first of `count` shards, and queues the others. */
void turn_split(struct turn *turn, struct run *run, int64_t count);
/* Its process has gone. If it is on an executor it goes on, for another to watch. */
void turn_abandon(struct turn *turn, struct run *run);
/* A queued run ends now. A running one ends when its code has stopped. */
void turn_kill(struct turn *turn, struct run *run, const char *why);
/* Returns how many runs that was. `lane` may be NULL. */
size_t turn_kill_lane(struct turn *turn, struct lane *lane, const char *why);
/* Ends this attempt at `at_ms`, and queues the next or raises the alarm. */
void turn_end(struct turn *turn, struct run *run, enum run_event event, int64_t at_ms,
              const char *message);
void turn_put_back(struct turn *turn, struct run *run, int64_t not_before_ms, const char *why);
/* For any other change to a run's members. */
void turn_touch(struct turn *turn, struct run *run);

/* Any run as this turn leaves it so far, saved or not. TIDE_NOT_FOUND if there is none. */
json_t *turn_show_run(struct turn *turn, int64_t id, const struct zone *zone, tide_error *err);

void turn_alarm(struct turn *turn, const char *kind, const char *subject, const char *format, ...)
    TIDE_PRINTF(4);

/* For the ledger: writes the changes; then, after the commit or the rollback, frees what ended. */
bool turn_save(struct turn *turn, tide_error *err);
void turn_drop(struct turn *turn);
