/* express.h: many quick tasks in one transaction, which is what makes them cheap.
 *
 * A group only ever succeeds. A task that fails in one, or is not quick, is rolled back with the
 * others at no cost of an attempt and set aside for solo.h: what happened to it among uncommitted
 * neighbours proves nothing. One thread at a time. */
#pragma once

#include "jobs/sqltask/attempts.h"

/* Start with the first three. */
struct express {
    const struct datasource *source;
    struct attempts *attempts;
    size_t batch_size;

    size_t limit; /* Of the next group: it shrinks after trouble, and grows back. */
    size_t first_shelf;
    bool met_slow_task; /* In the last group. */
};

struct express_news {
    size_t succeeded, set_aside;
    bool is_behind; /* The statements take long enough to be worth running side by side. */
};

/* Runs one group. With nothing in `news`, no task was both due and free. */
bool express_run(struct express *express, struct express_news *news, tide_error *err);
