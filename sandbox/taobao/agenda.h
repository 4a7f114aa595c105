/* agenda.h: what is going to happen in the market, soonest first. Start with `{0}`. Pure. */
#pragma once

#include <stddef.h>

#include "sandbox/taobao/order.h"

enum event_kind {
    EVENT_SALE,    /* A shop gets its next order. */
    EVENT_STEP,    /* An order moves on. */
    EVENT_LISTING, /* A lagging version reaches the lists. */
    EVENT_RUSH,    /* One second's extra orders and changes. */
};

struct event {
    int64_t due_ms;
    enum event_kind kind;
    uint32_t subject; /* The number of a shop or of an order. */
    struct version version;
};

struct agenda {
    struct event *items; /* A binary heap. */
    size_t count, capacity;
};

void agenda_add(struct agenda *agenda, struct event event);
/* Removes the soonest event, unless it is later than `now_ms`. */
bool agenda_take(struct agenda *agenda, int64_t now_ms, struct event *event);
