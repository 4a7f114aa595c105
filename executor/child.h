/* child.h: runs a program for a handler. Blocking; any of the run's threads.
 *
 *     worker ── keeper ── the program, in a process group of its own ── whatever it starts
 *
 * Nothing that the program starts outlives the call, or this process: see keeper.h. */
#pragma once

#include "base/clock.h"
#include "executor/tidemark.h"

#define CHILD_GRACE_MS (5 * SECOND_MS) /* From TERM to KILL. */

struct child {
    /* Ends with NULL. No shell reads it. A first word with no slash is looked for in the child's
     * PATH; another relative one is under `folder`. */
    const char *const *argv;
    /* Optional: "NAME=value", ending with NULL. It is laid over what child_env.h gives. */
    const char *const *env;
    const char *input;  /* Optional: its standard input, which it need not read. */
    const char *folder; /* Optional: where it works, if not where this process does. */
};

/* Sends its output and errors to the run's log, and returns once all its processes have gone.
 * True if it exited with 0. Otherwise the error says how it ended and quotes its last line, or is
 * TIDE_CANCELLED. `status` is as a shell gives it, 128 + N for signal N; or -1 if there is none. */
bool child_run(tide_run *run, const struct child *child, int *status, tide_error *err);

/* Whether it could be started now. Runs nothing. Returns the program's path, to be freed. */
char *child_find_program(const struct child *child, tide_error *err);
