#include "sandbox/taobao/agenda.h"

#include "sandbox/grow.h"

void agenda_add(struct agenda *agenda, struct event event) {
    size_t at = agenda->count;
    APPEND(agenda, event);
    for (; at > 0 && agenda->items[(at - 1) / 2].due_ms > event.due_ms; at = (at - 1) / 2)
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
        if (child + 1 < agenda->count && heap[child + 1].due_ms < heap[child].due_ms)
            child++;
        if (heap[child].due_ms >= last.due_ms)
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return true;
}
