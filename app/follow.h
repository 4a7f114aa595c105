/* follow.h: shows a run's log and progress on standard error as they are recorded, through all of
 * its attempts and then those of the shards after it. Blocking; one thread at a time. */
#pragma once

#include "app/command.h"
#include "executor/run.h"

struct follower {
    struct host *host;
    int64_t id;      /* Of the attempt being followed. */
    struct run *run; /* That attempt, as last read. */
    struct run *failed_shard;
    int64_t lines_shown;
    char *note_shown;
    bool has_bar;
    bool has_ended; /* The last attempt has. */
};

void follower_drop(struct follower *follower);
/* Shows what is new. */
bool follower_step(struct follower *follower, struct cancel *cancel, tide_error *err);
/* Steps until it has ended. */
bool follower_wait(struct follower *follower, struct cancel *cancel, tide_error *err);
/* Prints the last attempt, or a shard that failed, and returns the exit status that it earns. */
int follower_conclude(const struct follower *follower, const struct invocation *invocation);

/* Draws a bar over the current line of a terminal; with NULL for `what`, wipes it. */
void progress_bar_draw(int64_t done, int64_t total, const char *what);
