/* solo.h: one task by itself, under a claim, with all the time that the datasource allows. Every
 * outcome but plain success is decided here. One thread to a task. */
#pragma once

#include "jobs/sqltask/attempts.h"

struct solo {
    const tide_env *env;
    struct datasource *source;
    struct attempts *attempts;
    /* It gives a task only a moment, and parks one that needs more, at no cost of an attempt. */
    bool is_hurried;
    /* What to claim. */
    bool takes_any;        /* Also a task that is due and has not been set aside. */
    struct db_args except; /* Ids. */

    struct db_rows *row; /* NULL if there was nothing to claim. */
    struct sql_task task;
};
void solo_drop(struct solo *solo);

bool solo_claim(struct solo *solo, tide_error *err);
/* False if the task is no further: it was postponed, or its row could not be written. */
bool solo_attempt(struct solo *solo, tide_error *err);
