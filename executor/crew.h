/* crew.h: the runs that this process is executing, kept in step with what job_log says.
 * Journal thread only, except where it says otherwise. */
#pragma once

#include "executor/host.h"
#include "executor/turn.h"

struct crew;

struct crew *crew_new(struct host *host);
void crew_free(struct crew *crew); /* Once nothing is executing. */

/* Before the commit: applies results, log lines and progress to the runs that are still theirs.
 * They are kept, and offered again, until crew_confirm. */
bool crew_report(struct crew *crew, struct turn *turn, tide_error *err);
/* Splits the sharded runs among `ready`, over the nodes or the executors that are there now. */
bool crew_split(struct crew *crew, struct turn *turn, struct run **ready, size_t count,
                bool *any_split, tide_error *err);
/* Marks as running as many of `ready` as there is room for. */
void crew_take_on(struct crew *crew, struct turn *turn, struct run **ready, size_t count,
                  const char *node);

/* After the commit: forgets what was reported, and stops what was begun under another lease.
 * Once `closed`, nothing more is executed. */
void crew_confirm(struct crew *crew, int64_t owner, bool closed);
/* Then, for each run that job_log shows as running here: starts it, or passes on a kill. */
void crew_follow(struct crew *crew, const struct run *run, int64_t next_fire_ms);

bool crew_has_news(struct crew *crew);
/* Whether crew_take_on would start any of `ready`. */
bool crew_has_room(struct crew *crew, int64_t owner, size_t node_count, struct run **ready,
                   size_t count);

/* Any thread. */
void crew_watch(struct crew *crew); /* Timeouts; call it several times a second. */
void crew_interrupt(struct crew *crew, const char *reason);
size_t crew_size(struct crew *crew);
