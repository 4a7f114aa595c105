/* market.h: the shops and their orders, which appear and change as time passes. No I/O and no
 * clock: it is told the time. Pointers to shops and orders last until one is added. */
#pragma once

#include "sandbox/taobao/agenda.h"
#include "sandbox/taobao/bills.h"
#include "sandbox/taobao/switches.h"
#include "sandbox/taobao/trade_types.h"

enum { SHOP_LIMIT = 5000, ORDER_LIMIT = 5000000, HISTORY_DAYS_LIMIT = 730 };

struct shop {
    char seller_id[8];
    char *name;
    char session_key[48];
    bool key_is_dead;
    int64_t orders_per_day;
    struct timeline by_created, by_modified; /* Of what the lists show. */
    struct bills bills;
};

struct market {
    const struct switches *switches;
    struct random random;
    int64_t now_ms;
    int64_t all_listed_ms; /* When the last lagging version reaches the lists. */
    bool frozen;
    struct trade_types types;
    struct agenda agenda;
    struct {
        struct shop *items;
        size_t count, capacity;
    } shops;
    struct {
        struct order *items; /* An order's number is its place here. */
        size_t count, capacity;
    } orders;
};

/* A version to be made, and how long it takes to reach the lists. */
struct revision {
    enum status status;
    uint32_t modified_seconds;
    int64_t lag_ms;
};

void market_init(struct market *market, const struct switches *switches, int64_t seed,
                 int64_t now_ms);
void market_drop(struct market *market);
/* Lets everything happen that is due by `now_ms`. */
void market_advance(struct market *market, int64_t now_ms);

/* Adds shops that have traded since midnight `days` ago. */
bool market_open_shops(struct market *market, int64_t count, int64_t orders_per_day, int64_t days,
                       tide_error *err);
void market_issue_key(struct market *market, struct shop *shop);
struct shop *market_find_shop(const struct market *market, const char *seller_id); /* Or NULL. */
/* The shop that `key` claims to be for, whether or not it is valid, or NULL. */
struct shop *market_shop_of_key(const struct market *market, const char *key);

bool market_has_room(const struct market *market, int64_t orders, tide_error *err);
/* Adds an order that stays as it is. `draft` gives its shop, type, flaw and time of creation,
 * and whether it is hidden. */
struct order *market_plant(struct market *market, struct order draft, struct revision first);
void market_revise(struct market *market, struct order *order, struct revision revision);
/* Lets the lists show a hidden order, with the times that it already has. */
void market_reveal(struct market *market, struct order *order);
/* Moves an order on as its buyer or seller would, with the lag and silence of the switches. */
void market_step(struct market *market, struct order *order);

struct order *market_find_order(const struct market *market, int64_t tid); /* Or NULL. */
int64_t market_tid(const struct market *market, const struct order *order);
