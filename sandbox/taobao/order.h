/* order.h: the little that is stored of an order, and the course of its life. Pure.
 *
 * Everything else about it (its tid, buyer, items and money) follows from its number and `dice`. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/random.h"

enum status {
    STATUS_NEXT, /* Not a status: whichever comes next. */
    TRADE_NO_CREATE_PAY,
    WAIT_BUYER_PAY,
    PAY_PENDING,
    WAIT_PRE_AUTH_CONFIRM,
    PAID_FORBID_CONSIGN,
    WAIT_SELLER_SEND_GOODS,
    SELLER_CONSIGNED_PART,
    WAIT_BUYER_CONFIRM_GOODS,
    TRADE_BUYER_SIGNED,
    TRADE_FINISHED,
    TRADE_CLOSED,
    TRADE_CLOSED_BY_TAOBAO,
    STATUS_COUNT,
};
extern const char *const status_names[]; /* Ends with NULL. */

enum milestone { PAID, SHIPPED, ENDED, MILESTONE_COUNT };

enum flaw { FLAW_NONE, FLAW_CONTROL_CHARACTERS, FLAW_BAD_BYTES, FLAW_BAD_DATE, FLAW_BAD_PAYMENT };
extern const char *const flaw_names[]; /* Ends with NULL. */

struct version {
    uint32_t revision; /* From 1; 0 is "none yet". */
    uint32_t modified_seconds;
    uint8_t status;
};

struct order {
    uint32_t dice;
    uint32_t created_seconds;
    uint32_t milestone_seconds[MILESTONE_COUNT];
    struct version current;
    struct version listed; /* What the lists show, which may lag. */
    uint32_t revision_served_in_list, revision_served_in_full;
    uint16_t shop;
    uint8_t type;
    uint8_t flaw : 7;
    bool is_hidden : 1; /* From the lists; fullinfo still knows it. */
};

/* 19 digits, rising with `number`; the next few integers are free for sub-orders. */
int64_t order_tid(const struct order *order, uint32_t number);
/* The number of the only order that could have this tid. */
int64_t order_number_of(int64_t tid);

/* Makes a new current version. */
void order_revise(struct order *order, enum status status, uint32_t modified_seconds,
                  struct random *random);
/* How long the order stays as it is, or 0 for ever. */
int64_t order_rest_ms(const struct order *order, struct random *random);
bool status_has_passed(enum status status, enum milestone milestone);
