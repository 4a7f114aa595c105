/* saga.h: takes an open round as far as it will go, forwards or back.
 *
 * Its safety rests on the markers alone, not on the claim, so any number of workers may walk one
 * round at once, and any may be killed or frozen anywhere. A step is tried only once the one before
 * it has a marker of having committed. Giving up is one atomic act, an "aborted" marker under the
 * key of the first step that has none: if that wins, neither that step nor a later one can ever
 * commit, and only then is anything compensated. If it loses, the step did commit, and the walk
 * goes on. */
#pragma once

#include "jobs/sqltask/step_round.h"

struct saga_end {
    enum steps_verdict verdict;
    tide_error why; /* Its text may be empty after a success. */
};

/* How an attempt ends after `problem`, if nothing has to be undone. */
struct saga_end saga_end_after(const struct steps_task *task, const tide_error *problem);

/* `read_ms` is a time before `round` was seen to be open. Changes `round` but does not store it. */
struct saga_end saga_walk(const struct steps_task *task, const struct step_plan *plan,
                          struct step_round *round, int64_t read_ms);
