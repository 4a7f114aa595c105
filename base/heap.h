/* heap.h: finds the earliest of many things without looking at the rest. One thread at a time. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The caller's memory, inside the thing. Start it zeroed. */
struct heap_node {
    int64_t key;
    size_t place; /* From 1; 0 when it is not in the heap. */
};

struct heap {
    struct heap_node **nodes;
    size_t count, capacity;
};

void heap_set(struct heap *heap, struct heap_node *node, int64_t key); /* Adds it, or moves it. */
void heap_remove(struct heap *heap, struct heap_node *node);           /* If it is there. */
struct heap_node *heap_first(const struct heap *heap);                 /* Or NULL. */
void heap_drop(struct heap *heap);
