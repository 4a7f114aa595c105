#include "base/heap.h"

#include "base/mem.h"

static void put(struct heap *heap, size_t place, struct heap_node *node) {
    heap->nodes[place] = node;
    node->place = place;
}

/* Moves `node` up or down from `place` to where its key belongs. */
static void settle(struct heap *heap, size_t place, struct heap_node *node) {
    struct heap_node **nodes = heap->nodes;
    for (; place > 1 && nodes[place / 2]->key > node->key; place /= 2)
        put(heap, place, nodes[place / 2]);
    for (size_t child; (child = place * 2) <= heap->count; place = child) {
        child += child < heap->count && nodes[child + 1]->key < nodes[child]->key;
        if (nodes[child]->key >= node->key)
            break;
        put(heap, place, nodes[child]);
    }
    put(heap, place, node);
}

void heap_set(struct heap *heap, struct heap_node *node, int64_t key) {
    if (node->place == 0 && heap->count + 1 >= heap->capacity) {
        heap->capacity = MAX(heap->capacity * 2, 16);
        heap->nodes = mem_resize(heap->nodes, heap->capacity, sizeof *heap->nodes);
    }
    node->key = key;
    settle(heap, node->place ? node->place : ++heap->count, node);
}

void heap_remove(struct heap *heap, struct heap_node *node) {
    if (node->place == 0)
        return;
    struct heap_node *last = heap->nodes[heap->count--];
    if (last != node)
        settle(heap, node->place, last);
    node->place = 0;
}

struct heap_node *heap_first(const struct heap *heap) {
    return heap->count ? heap->nodes[1] : NULL;
}

void heap_drop(struct heap *heap) {
    free(heap->nodes);
    *heap = (struct heap){0};
}
