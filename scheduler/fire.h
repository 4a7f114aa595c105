/* fire.h: gives every due time of a job exactly one record. Journal thread only. */
#pragma once

#include "executor/turn.h"
#include "scheduler/job.h"

/* The most misfires that FIRE_ALL runs: half a default queue, leaving room for the fires to come.
 */
enum { FIRE_MOST_CATCH_UP = LANE_QUEUE_LIMIT / 2 };

/* Where a job has got to. No due time is ever at or before `last_due_ms` again, so none is run
 * twice whatever the clock does. Either may be NEVER_MS. */
struct job_cursor {
    int64_t next_due_ms, last_due_ms;
    int64_t resets; /* How often an operator has had it forget `last_due_ms`. */
};

/* Records each due time up to `until_ms`, as a run or as missed, or until the turn is full. */
void fire_due(const struct job *job, struct job_cursor *cursor, int64_t until_ms,
              struct turn *turn);
/* Records each due time up to `until_ms` as missed, before its schedule is given up. */
void fire_abandon_overdue(const struct job *job, struct job_cursor *cursor, int64_t until_ms,
                          struct turn *turn);
/* The first due time of a schedule that is switched on now. */
int64_t fire_first_due_ms(const struct job *job, const struct job_cursor *cursor, int64_t now_ms);
/* Why it is silent, if it has fired at a time that is still far off; else NULL. The caller frees
 * it. */
char *fire_ahead_of_clock(const struct job *job, const struct job_cursor *cursor, int64_t now_ms);
