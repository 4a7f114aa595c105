/* merge.h: what a repeated import makes of a job that an operator may have edited since. Pure.
 *
 * All definitions here are normal ones. `paused` is left to the caller. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

struct merge {
    json_t *definition; /* To store. */
    json_t *said;       /* To remember, as the next import's `said_before`. */
};

/* Takes xxl-job's value, from `theirs`, of each field that is `stored` as the last import left it,
 * and notes those that it keeps instead. `stored` is NULL for a new job, and `said_before` for one
 * that no import made. A field that xxl-job lacks is never touched. */
struct merge merge_definitions(json_t *stored, json_t *said_before, json_t *theirs, bool overwrites,
                               json_t *notes);
void merge_drop(struct merge *merge);
