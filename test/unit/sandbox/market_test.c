#include "sandbox/taobao/market.h"

#include "base/clock.h"
#include "test/unit/support/test.h"

#define NOON_MS INT64_C(1792296000000) /* 2026-10-18 12:00:00 in Beijing. */

static void open_market(struct market *market, const struct switches *switches, int64_t now_ms) {
    market_init(market, switches, 7, now_ms);
    assert_succeeds(market_open_shops(market, 2, 500, 1, &err));
}

static void assert_window_matches_a_scan(struct market *market, int64_t first, int64_t last) {
    size_t count = 0;
    const uint64_t *marks = timeline_read(&market->shops.items[0].by_modified, first, last, &count);
    for (size_t i = 0; i < count; i++) {
        assert_true(i == 0 || marks[i - 1] < marks[i]);
        assert_int_equal(market->orders.items[mark_order(marks[i])].listed.modified_seconds,
                         mark_seconds(marks[i]));
    }
    size_t expected = 0;
    for (size_t i = 0; i < market->orders.count; i++) {
        const struct order *order = &market->orders.items[i];
        expected += order->shop == 0 && order->listed.modified_seconds >= first &&
                    order->listed.modified_seconds <= last;
    }
    assert_int_equal(count, expected);
}

TEST(a_window_holds_what_a_scan_finds_while_orders_lag_and_change) {
    struct switches switches = {
        .lag_ms = 90000, .silent_change_percent = 30, .changes_per_second = 3};
    struct market market;
    open_market(&market, &switches, NOON_MS);
    struct random random = {1};
    for (int round = 0; round < 300; round++) {
        market_advance(&market, market.now_ms + random_between(&random, 0, MINUTE_MS));
        int64_t first = market.now_ms / SECOND_MS - random_between(&random, 0, 7200);
        assert_window_matches_a_scan(&market, first, first + random_between(&random, -1, 7200));
    }
    market_drop(&market);
}

TEST(a_seed_gives_one_history_whenever_in_the_day_it_starts) {
    struct switches switches = {0};
    struct market early;
    struct market late;
    open_market(&early, &switches, NOON_MS - HOUR_MS);
    open_market(&late, &switches, NOON_MS);
    market_advance(&early, NOON_MS);
    assert_in_range(late.orders.count, 1400, 1600);
    assert_int_equal(early.orders.count, late.orders.count);
    for (size_t i = 0; i < late.orders.count; i++) {
        const struct order *order = &late.orders.items[i];
        const struct order *twin = market_find_order(&early, market_tid(&late, order));
        assert_non_null(twin);
        assert_int_equal(twin->current.modified_seconds, order->current.modified_seconds);
    }
    market_drop(&early);
    market_drop(&late);
}

TEST(after_a_freeze_the_lists_catch_up_and_nothing_else_happens) {
    struct switches switches = {.lag_ms = HOUR_MS, .orders_per_second = 5};
    struct market market;
    open_market(&market, &switches, NOON_MS);
    market.frozen = true;
    size_t count = market.orders.count;
    assert_in_range(market.all_listed_ms, NOON_MS + 1, NOON_MS + HOUR_MS);
    market_advance(&market, market.all_listed_ms);
    assert_int_equal(market.orders.count, count);
    for (size_t i = 0; i < count; i++) {
        const struct order *order = &market.orders.items[i];
        assert_int_equal(order->listed.revision, order->current.revision);
        assert_true(order->current.modified_seconds <= NOON_MS / SECOND_MS);
    }
    market_drop(&market);
}
