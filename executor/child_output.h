/* child_output.h: turns whatever a child process writes into lines of its run's log, in bounded
 * memory. One thread at a time. Start with `SCOPED(child_output) output = {.run = run};`. */
#pragma once

#include "base/buf.h"
#include "executor/tidemark.h"

struct child_output {
    tide_run *run;
    struct buf line;      /* Not ended yet. */
    struct buf last_line; /* The last that was not blank. Once finished, it is safe to show. */
    bool after_return;
};

/* Reads once from a pipe that does not block. False if it has nothing to give. */
bool child_output_read(struct child_output *output, int pipe);
/* Takes what is left in the pipe, and a last line that has no end. */
void child_output_finish(struct child_output *output, int pipe);
void child_output_drop(struct child_output *output);
