#include "base/random.h"

#include "base/mem.h"

/* SplitMix64. */
uint64_t random_next(struct random *random) {
    uint64_t mixed = random->state += UINT64_C(0x9E3779B97F4A7C15);
    mixed = (mixed ^ (mixed >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    mixed = (mixed ^ (mixed >> 27)) * UINT64_C(0x94D049BB133111EB);
    return mixed ^ (mixed >> 31);
}

int64_t random_between(struct random *random, int64_t low, int64_t high) {
    return low + (int64_t)(random_next(random) % ((uint64_t)(high - low) + 1));
}

int64_t random_backoff_ms(struct random *random, int64_t failures, int64_t first_ms,
                          int64_t longest_ms) {
    int64_t wait_ms = first_ms;
    for (int64_t i = 1; i < failures && wait_ms < longest_ms; i++)
        wait_ms *= 2;
    wait_ms = MIN(wait_ms, longest_ms);
    return random_between(random, wait_ms / 2, wait_ms);
}
