/* random.h: a seeded generator, for jitter and for tests that must repeat. Never for secrets. */
#pragma once

#include <stdint.h>

struct random {
    uint64_t state; /* Any seed will do. One thread at a time. */
};

uint64_t random_next(struct random *random);
int64_t random_between(struct random *random, int64_t low, int64_t high); /* Both included. */

/* The wait before try number `failures` + 1: it doubles from `first_ms` up to `longest_ms`, and is
 * then spread over its upper half, so that what failed together does not come back together. */
int64_t random_backoff_ms(struct random *random, int64_t failures, int64_t first_ms,
                          int64_t longest_ms);
