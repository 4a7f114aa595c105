/* order.h: one version of an order, and the rules by which one version follows another. Pure. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    ID_SIZE = 21,     /* Twenty digits. */
    STATUS_SIZE = 65, /* The column's width. */
    TRADE_LIMIT = 1 << 20,
};

struct order {
    /* An order with no readable id gets a stand-in, made from its text, that starts with '?'. */
    char tid[ID_SIZE];
    const char *status;              /* Borrowed from `trade`. */
    int64_t created_ms, modified_ms; /* NEVER_MS if unreadable. */
    char payment[24];                /* "19.90", or "" if the reply left it out. */
    json_t *trade;                   /* Borrowed. */
    const char *problem;             /* Why it cannot be stored, or NULL. */
};

/* `trade` is whatever the gateway sent in the place of an order. */
struct order order_read(json_t *trade);
static inline bool order_has_id(const struct order *order) {
    return order->tid[0] != '?';
}

uint64_t order_hash(const char *text); /* FNV-1a. */

enum order_news {
    ORDER_OLDER,   /* Than the version held: ignore it. */
    ORDER_SAME,    /* The same `modified` and status. It may still add fields. */
    ORDER_CHANGED, /* Newer; or as new with another status, since two changes can share a second. */
};
enum order_news order_compare(const struct order *order, int64_t held_modified_ms,
                              const char *held_status);

/* A new value: `newer`, with whatever it leaves out or leaves empty taken from `older`, down to
 * the fields of each sub-order. On sale days the gateway sends thin orders and does not say so. */
json_t *order_merge(json_t *older, json_t *newer);
