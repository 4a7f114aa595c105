/* process.h: naming a process so that another on the same host can prove that it has ended. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"

struct process {
    char host[80]; /* This boot and this pid namespace: where `pid` means something. */
    int64_t pid;
    int64_t started_ticks; /* Tells it from a later process with the same pid. */
};

bool process_self(struct process *self, tide_error *err);
bool process_equal(const struct process *a, const struct process *b);
/* True only with proof, so never for a process on another host. */
bool process_is_gone(const struct process *process, const struct process *self);

struct process_status {
    pid_t pid, parent, group, session;
    int64_t started_ticks;
    bool has_ended; /* It is a zombie, which may never be reaped. */
};

bool process_read_status(int64_t pid, struct process_status *status, tide_error *err);
