/* child.h: a server that the demo starts, and that never outlives it. Main thread only. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

struct child {
    pid_t pid;
    char *url;
};

/* Runs `argv` and waits for its line "listening on URL". Its standard error is ours. */
bool child_start(struct child *child, const char *const *argv, tide_error *err);
/* Ends it with SIGTERM, or SIGKILL if that takes too long. Does nothing if it was not started. */
void child_drop(struct child *child);
