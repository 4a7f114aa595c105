/* schedule.h: when a job is due, and what becomes of due times that have passed. Pure. */
#pragma once

#include "cron/cron.h"
#include "executor/run.h"

struct schedule {
    bool exists;
    enum run_trigger kind; /* One of the four that are scheduled. */
    const struct zone *zone;
    char *expression; /* Cron. */
    struct cron *cron;
    int64_t interval_ms; /* Fixed rate and fixed delay. */
    int64_t once_ms;
};

void schedule_drop(struct schedule *schedule);
bool schedule_equal(const struct schedule *a, const struct schedule *b);
char *schedule_text(const struct schedule *schedule); /* "every 60 s"; NULL if there is none. */

/* The first due time of a schedule that is switched on at `now_ms`, or NEVER_MS. */
int64_t schedule_first(const struct schedule *schedule, int64_t now_ms);
/* The due time after `due_ms`, or NEVER_MS. A fixed delay has none until its run has ended. */
int64_t schedule_after(const struct schedule *schedule, int64_t due_ms);

/* Due times that are not run. */
struct gap {
    int64_t count; /* The others mean nothing if it is 0. */
    int64_t first_ms, last_ms;
};

/* The due times from `due_ms`, which is one, to `until_ms`, less the `keep` latest. */
struct gap schedule_gap(const struct schedule *schedule, int64_t due_ms, int64_t until_ms,
                        int64_t keep);
