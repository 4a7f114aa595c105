#include "sandbox/taobao/agenda.h"

#include "sandbox/grow.h"

/* Ties are settled, so that a seed's history does not depend on what else is in the heap. */
static bool is_sooner(const struct event *a, const struct event *b) {
    if (a->due_ms != b->due_ms)
        return a->due_ms < b->due_ms;
    return a->kind != b->kind ? a->kind < b->kind : a->subject < b->subject;
}

void agenda_add(struct agenda *agenda, struct event event) {
    size_t at = agenda->count;
    APPEND(agenda, event);
    for (; at > 0 && is_sooner(&event, &agenda->items[(at - 1) / 2]); at = (at - 1) / 2)
        agenda->items[at] = agenda->items[(at - 1) / 2];
    agenda->items[at] = event;
}

bool agenda_take(struct agenda *agenda, int64_t now_ms, struct event *event) {
    struct event *heap = agenda->items;
    if (agenda->count == 0 || heap[0].due_ms > now_ms)
        return false;
    *event = heap[0];
    struct event last = heap[--agenda->count];
    size_t at = 0;
    for (size_t child = 1; child < agenda->count; at = child, child = 2 * at + 1) {
        if (child + 1 < agenda->count && is_sooner(&heap[child + 1], &heap[child]))
            child++;
        if (!is_sooner(&heap[child], &last))
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return true;
}
