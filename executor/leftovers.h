/* leftovers.h: ends child processes whose keeper has died, or has not finished yet. Blocking, for a
 * moment; any thread.
 *
 * A remembered pid proves nothing, since it may have been used again. So the proof is carried by
 * the processes: a variable that names their daemon, by pid and start time, and their keeper's
 * session. One that has it and is in that session vouches for the session, and for all that descend
 * from it. */
#pragma once

#include "base/process.h"

#define LEFTOVERS_VARIABLE "TIDEMARK_LINEAGE"

/* "NAME=value" for a keeper of `daemon`, which gives it to its child with its own pid added. */
char *leftovers_mark(const struct process *daemon);

/* Kills what the runs of `daemon` left, if it was on the same host as `self`, and waits for it. */
void leftovers_end(const struct process *daemon, const struct process *self);
/* The same for one session, which the caller knows to be a keeper's. */
void leftovers_end_session(pid_t session);
