/* timetable_entry.h: one job in the timetable, for the files that make it up. */
#pragma once

#include "base/heap.h"
#include "scheduler/job_store.h"

struct entry {
    struct job *job;
    struct job *usual; /* The job without its override; NULL if it has none. */
    int64_t id, version;
    struct job_cursor cursor;
    struct job_standing standing;
    struct heap_node due;
    struct entry *prev, *next;                 /* Set while it is among the delayed. */
    struct entry *prev_watched, *next_watched; /* Set if it has a deadline or follows others. */
    UT_hash_handle hh;
};

/* sequel.c: what follows from how runs end and from the time of day. `by_name` is the table, and
 * `watched` the list. */

/* Standings, recoveries and followers, for a run of `entry`'s job that has ended in this turn. */
bool sequel_of_run(struct entry *entry, const struct run *run, struct entry *by_name,
                   struct entry *watched, struct turn *turn, tide_error *err);
/* `override_ms` is when an override next starts or ends. */
bool sequel_of_deadlines(struct entry *watched, int64_t override_ms, struct turn *turn,
                         tide_error *err);
/* The same while no turn can be taken: the alarm goes out from memory. */
struct host;
void sequel_of_deadlines_unrecorded(struct entry *watched, struct host *host, int64_t since_ms,
                                    int64_t now_ms);
