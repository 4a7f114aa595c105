#include "sandbox/taobao/market.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "sandbox/grow.h"
#include "sandbox/taobao/beijing.h"

enum { FIRST_SELLER_ID = 1001, RECENT_ORDERS = 10000 };

/* A key starts with this and its seller id, so that finding its shop takes no search. */
#define KEY_PREFIX "6100"

static uint32_t seconds_of(int64_t ms) {
    return (uint32_t)(ms / SECOND_MS);
}

static uint32_t number_of(const struct market *market, const struct order *order) {
    return (uint32_t)(order - market->orders.items);
}

static void plan(struct market *market, enum event_kind kind, size_t subject, int64_t due_ms) {
    agenda_add(&market->agenda,
               (struct event){.due_ms = due_ms, .kind = kind, .subject = (uint32_t)subject});
}

void market_init(struct market *market, const struct switches *switches, int64_t seed,
                 int64_t now_ms) {
    *market = (struct market){.switches = switches, .random = {(uint64_t)seed}, .now_ms = now_ms};
    trade_types_init(&market->types);
    plan(market, EVENT_RUSH, 0, now_ms + SECOND_MS);
}

void market_drop(struct market *market) {
    for (size_t i = 0; i < market->shops.count; i++) {
        free(market->shops.items[i].name);
        timeline_drop(&market->shops.items[i].by_created);
        timeline_drop(&market->shops.items[i].by_modified);
        bills_drop(&market->shops.items[i].bills);
    }
    free(market->shops.items);
    free(market->orders.items);
    free(market->agenda.items);
    trade_types_drop(&market->types);
}

static void show_in_lists(struct market *market, uint32_t number, struct version version) {
    struct order *order = &market->orders.items[number];
    struct shop *shop = &market->shops.items[order->shop];
    if (order->is_hidden)
        return;
    if (version.revision < order->listed.revision)
        return; /* A later change overtook it. */
    if (order->listed.revision == 0)
        timeline_add(&shop->by_created, order->created_seconds, number);
    else
        timeline_remove(&shop->by_modified, order->listed.modified_seconds, number);
    timeline_add(&shop->by_modified, version.modified_seconds, number);
    order->listed = version;
}

void market_revise(struct market *market, struct order *order, struct revision revision) {
    order_revise(order, revision.status, revision.modified_seconds, &market->random);
    uint32_t number = number_of(market, order);
    if (revision.lag_ms == 0) {
        show_in_lists(market, number, order->current);
        return;
    }
    int64_t due_ms = market->now_ms + revision.lag_ms;
    agenda_add(&market->agenda, (struct event){due_ms, EVENT_LISTING, number, order->current});
    market->all_listed_ms = MAX(market->all_listed_ms, due_ms);
}

void market_reveal(struct market *market, struct order *order) {
    order->is_hidden = false;
    show_in_lists(market, number_of(market, order), order->current);
}

bool market_has_room(const struct market *market, int64_t orders, tide_error *err) {
    return (int64_t)market->orders.count + orders <= ORDER_LIMIT ||
           tide_fail(err, TIDE_TOO_LARGE, "that would make more than %d orders", ORDER_LIMIT);
}

struct order *market_plant(struct market *market, struct order draft, struct revision first) {
    draft.dice = (uint32_t)random_next(&market->random);
    APPEND(&market->orders, draft);
    struct order *order = &market->orders.items[market->orders.count - 1];
    market_revise(market, order, first);
    return order;
}

static struct revision next_revision(struct market *market, uint32_t modified_seconds) {
    return (struct revision){STATUS_NEXT, modified_seconds,
                             random_between(&market->random, 0, market->switches->lag_ms)};
}

void market_step(struct market *market, struct order *order) {
    uint32_t modified_seconds = order->current.modified_seconds;
    if (random_between(&market->random, 1, 100) > market->switches->silent_change_percent)
        modified_seconds = MAX(modified_seconds, seconds_of(market->now_ms));
    market_revise(market, order, next_revision(market, modified_seconds));
}

static void plan_step(struct market *market, const struct order *order) {
    int64_t rest_ms = order_rest_ms(order, &market->random);
    if (rest_ms > 0)
        plan(market, EVENT_STEP, number_of(market, order), market->now_ms + rest_ms);
}

static void sell(struct market *market, size_t shop) {
    if (market->orders.count == ORDER_LIMIT)
        return;
    struct order draft = {.shop = (uint16_t)shop,
                          .type = trade_types_pick(&market->random),
                          .created_seconds = seconds_of(market->now_ms)};
    plan_step(market, market_plant(market, draft, next_revision(market, draft.created_seconds)));
}

static void plan_sale(struct market *market, size_t shop, int64_t after_ms) {
    int64_t orders_per_day = market->shops.items[shop].orders_per_day;
    if (orders_per_day > 0)
        plan(market, EVENT_SALE, shop,
             after_ms + random_between(&market->random, 0, 2 * DAY_MS / orders_per_day));
}

static void rush(struct market *market) {
    int64_t shops = (int64_t)market->shops.count;
    for (int64_t i = 0; shops > 0 && i < market->switches->orders_per_second; i++)
        sell(market, (size_t)random_between(&market->random, 0, shops - 1));
    int64_t orders = (int64_t)market->orders.count;
    for (int64_t i = 0; orders > 0 && i < market->switches->changes_per_second; i++) {
        int64_t age = random_between(&market->random, 1, MIN(orders, RECENT_ORDERS));
        market_step(market, &market->orders.items[orders - age]);
    }
}

static void happen(struct market *market, const struct event *event, int64_t until_ms) {
    if (market->frozen && event->kind != EVENT_LISTING)
        return;
    switch (event->kind) {
    case EVENT_LISTING:
        show_in_lists(market, event->subject, event->version);
        break;
    case EVENT_SALE:
        sell(market, event->subject);
        plan_sale(market, event->subject, event->due_ms);
        break;
    case EVENT_STEP:
        market_step(market, &market->orders.items[event->subject]);
        plan_step(market, &market->orders.items[event->subject]);
        break;
    case EVENT_RUSH:
        rush(market);
        /* A clock shifted by days must not mean days of rush. */
        plan(market, EVENT_RUSH, 0, MAX(event->due_ms + SECOND_MS, until_ms - 10 * MINUTE_MS));
        break;
    }
}

void market_advance(struct market *market, int64_t now_ms) {
    for (struct event event; agenda_take(&market->agenda, now_ms, &event);) {
        market->now_ms = event.due_ms;
        happen(market, &event, now_ms);
    }
    market->now_ms = now_ms;
}

void market_issue_key(struct market *market, struct shop *shop) {
    snprintf(shop->session_key, sizeof shop->session_key, KEY_PREFIX "%.7sa%016" PRIx64,
             shop->seller_id, random_next(&market->random));
    shop->key_is_dead = false;
}

static char *invent_shop_name(size_t number) {
    static const char *const brands[] = {"青禾", "云杉", "拾光", "南屿", "木白", "小满", "远汀"};
    static const char *const goods[] = {"茶叶", "家居", "童装", "数码", "文具"};
    static const char *const kinds[] = {"旗舰店", "专营店", "小铺"};
    return mem_format("%s%s%s", brands[number % COUNT_OF(brands)], goods[number % COUNT_OF(goods)],
                      kinds[number % COUNT_OF(kinds)]);
}

bool market_open_shops(struct market *market, int64_t count, int64_t orders_per_day, int64_t days,
                       tide_error *err) {
    int64_t opened_ms = beijing_midnight_ms(market->now_ms) - days * DAY_MS;
    int64_t orders_per_shop = orders_per_day * (market->now_ms - opened_ms) / DAY_MS;
    if ((int64_t)market->shops.count + count > SHOP_LIMIT)
        return tide_fail(err, TIDE_TOO_LARGE, "that would make more than %d shops", SHOP_LIMIT);
    if (market->frozen && orders_per_day > 0)
        return tide_fail(err, TIDE_CONFLICT, "no orders are generated after a freeze");
    if (!market_has_room(market, count * orders_per_shop, err))
        return false;
    for (int64_t i = 0; i < count; i++) {
        uint16_t number = (uint16_t)market->shops.count;
        struct shop shop = {.name = invent_shop_name(number), .orders_per_day = orders_per_day};
        snprintf(shop.seller_id, sizeof shop.seller_id, "%d", FIRST_SELLER_ID + number);
        market_issue_key(market, &shop);
        APPEND(&market->shops, shop);
        plan_sale(market, number, opened_ms);
    }
    market_advance(market, market->now_ms);
    return true;
}

/* The shop whose seller id `digits` starts with, or NULL. */
static struct shop *shop_at(const struct market *market, const char *digits) {
    unsigned long number = strtoul(digits, NULL, 10) - FIRST_SELLER_ID;
    return number < market->shops.count ? &market->shops.items[number] : NULL;
}

struct shop *market_find_shop(const struct market *market, const char *seller_id) {
    struct shop *shop = shop_at(market, seller_id);
    return shop && text_equal(shop->seller_id, seller_id) ? shop : NULL;
}

struct shop *market_shop_of_key(const struct market *market, const char *key) {
    return text_starts_with(key, KEY_PREFIX) ? shop_at(market, key + strlen(KEY_PREFIX)) : NULL;
}

int64_t market_tid(const struct market *market, const struct order *order) {
    return order_tid(order, number_of(market, order));
}

struct order *market_find_order(const struct market *market, int64_t tid) {
    int64_t number = order_number_of(tid);
    if (number < 0 || number >= (int64_t)market->orders.count)
        return NULL;
    struct order *order = &market->orders.items[number];
    return market_tid(market, order) == tid ? order : NULL;
}
