/* child_env.h: the environment of a child process. Any thread.
 *
 * It is this process's, less every variable that the configuration file reads, since that is how
 * secrets reach the file. To it are added TIDEMARK_JOB, TIDEMARK_PARAMS and the rest of the run. */
#pragma once

#include "executor/tidemark.h"

struct child_env {
    char **entries; /* "NAME=value", ending with NULL. */
    size_t count;
};

/* `extra`, which may be NULL, is laid over the rest. */
struct child_env child_env_new(const tide_run *run, const char *const *extra);
void child_env_drop(struct child_env *env);

const char *child_env_path(const char *const *extra); /* The PATH to find such a child in. */
