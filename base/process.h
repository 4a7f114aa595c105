/* process.h: naming a process so that another on the same host can prove that it has ended. */
#pragma once

#include <stdint.h>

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
