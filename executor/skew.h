/* skew.h: whether a node's clock agrees with the other nodes'. Pure.
 *
 * The fastest clock would fire every job, end every override and set every watermark. So of two
 * nodes that disagree, the one that is further from the database's clock stands aside. A node that
 * is alone is believed, whatever the database says. */
#pragma once

#include "executor/owners.h"

#define SKEW_TOLERANCE_MS (5 * SECOND_MS)

struct skew {
    bool is_out_of_step;
    char complaint[256]; /* Why, if it is. */

    bool has_reading;
    int64_t db_offset_ms;    /* The database's clock, less our monotonic one. */
    int64_t unsure_until_ms; /* By the database's clock. */
};

/* How far ahead of `db_now_ms` a clock is, which read `asked_ms` before the query and `told_ms`
 * after it. A slow reply makes it look nearer, never further. */
int64_t skew_measure_ms(int64_t asked_ms, int64_t db_now_ms, int64_t told_ms);

/* Takes in a beat: `self` has just read the clocks, and `owners` are as they last renewed. */
void skew_judge(struct skew *skew, const struct owner *self, const struct owners *owners);
