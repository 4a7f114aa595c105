/* grow.h: arrays that double as they fill. */
#pragma once

#include "base/mem.h"

/* Returns `items`, which may have moved, with room for `needed` of `size` bytes each. */
static inline void *grow(void *items, size_t *capacity, size_t needed, size_t size) {
    if (needed <= *capacity)
        return items;
    *capacity = MAX(needed, *capacity * 2);
    return mem_resize(items, *capacity, size);
}

/* Appends to a struct of `items`, `count` and `capacity`. */
#define APPEND(list, item)                                                                    \
    do {                                                                                      \
        (list)->items =                                                                       \
            grow((list)->items, &(list)->capacity, (list)->count + 1, sizeof *(list)->items); \
        (list)->items[(list)->count++] = (item);                                              \
    } while (0)
