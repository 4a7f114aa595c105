/* timeline.h: orders sorted by a time, for finding a window without a scan. Start with `{0}`.
 *
 * Edits are noted and merged in at the next reading, so that a million in a row cost one sort. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/random.h"

/* A mark is a time in seconds above an order's number, so marks sort by time. */
struct marks {
    uint64_t *items;
    size_t count, capacity;
};
void marks_drop(struct marks *marks);
/* Reorders the marks within each run of one second. */
void marks_shuffle_ties(struct marks *marks, struct random *random);

static inline uint32_t mark_seconds(uint64_t mark) {
    return (uint32_t)(mark >> 32);
}
static inline uint32_t mark_order(uint64_t mark) {
    return (uint32_t)mark;
}

struct timeline {
    struct marks sorted, added, removed;
};

void timeline_add(struct timeline *timeline, uint32_t seconds, uint32_t order);
void timeline_remove(struct timeline *timeline, uint32_t seconds, uint32_t order); /* Is there. */
/* The marks from `first_seconds` to `last_seconds`, both included, oldest first. They are valid
 * until the next reading. */
const uint64_t *timeline_read(struct timeline *timeline, int64_t first_seconds,
                              int64_t last_seconds, size_t *count);
void timeline_drop(struct timeline *timeline);
