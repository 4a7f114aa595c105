#include "sandbox/taobao/timeline.h"

#include "sandbox/grow.h"

enum { UNMERGED_LIMIT = 1 << 16 };

static uint64_t mark_of(uint32_t seconds, uint32_t order) {
    return (uint64_t)seconds << 32 | order;
}

void marks_drop(struct marks *marks) {
    free(marks->items);
}

void marks_shuffle_ties(struct marks *marks, struct random *random) {
    for (size_t i = 1, first_tie = 0; i < marks->count; i++) {
        if (mark_seconds(marks->items[i]) != mark_seconds(marks->items[first_tie]))
            first_tie = i;
        int64_t other = random_between(random, (int64_t)first_tie, (int64_t)i);
        uint64_t mark = marks->items[i];
        marks->items[i] = marks->items[other];
        marks->items[other] = mark;
    }
}

static int compare_marks(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* How many marks are earlier than `seconds`. */
static size_t count_before(const struct marks *sorted, int64_t seconds) {
    size_t low = 0;
    for (size_t high = sorted->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (mark_seconds(sorted->items[middle]) < seconds)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* From the back, since new marks are mostly the latest and then nothing else moves. */
static void merge_added(struct marks *sorted, struct marks *added) {
    qsort(added->items, added->count, sizeof *added->items, compare_marks);
    size_t old = sorted->count;
    sorted->count += added->count;
    sorted->items = grow(sorted->items, &sorted->capacity, sorted->count, sizeof *sorted->items);
    for (size_t to = sorted->count; added->count > 0;) {
        bool old_is_later = old > 0 && sorted->items[old - 1] > added->items[added->count - 1];
        sorted->items[--to] = old_is_later ? sorted->items[--old] : added->items[--added->count];
    }
}

static void drop_removed(struct marks *sorted, struct marks *removed) {
    qsort(removed->items, removed->count, sizeof *removed->items, compare_marks);
    size_t kept = count_before(sorted, mark_seconds(removed->items[0]));
    for (size_t from = kept, next = 0; from < sorted->count; from++) {
        if (next < removed->count && sorted->items[from] == removed->items[next])
            next++;
        else
            sorted->items[kept++] = sorted->items[from];
    }
    sorted->count = kept;
    removed->count = 0;
}

static void settle(struct timeline *timeline) {
    if (timeline->added.count > 0)
        merge_added(&timeline->sorted, &timeline->added);
    if (timeline->removed.count > 0)
        drop_removed(&timeline->sorted, &timeline->removed);
}

void timeline_add(struct timeline *timeline, uint32_t seconds, uint32_t order) {
    APPEND(&timeline->added, mark_of(seconds, order));
}

void timeline_remove(struct timeline *timeline, uint32_t seconds, uint32_t order) {
    APPEND(&timeline->removed, mark_of(seconds, order));
    if (timeline->removed.count == UNMERGED_LIMIT)
        settle(timeline);
}

const uint64_t *timeline_read(struct timeline *timeline, int64_t first_seconds,
                              int64_t last_seconds, size_t *count) {
    settle(timeline);
    size_t start = count_before(&timeline->sorted, first_seconds);
    size_t end = count_before(&timeline->sorted, last_seconds + 1);
    *count = end > start ? end - start : 0;
    return *count ? timeline->sorted.items + start : NULL;
}

void timeline_drop(struct timeline *timeline) {
    free(timeline->sorted.items);
    free(timeline->added.items);
    free(timeline->removed.items);
}
