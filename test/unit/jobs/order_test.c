#include "test/unit/support/test.h"

#include <string.h>

#include "base/json.h"
#include "base/mem.h"
#include "jobs/taobao/order.h"

/* JSON with ' for ". */
static json_t *parse(const char *text) {
    FREED char *copy = mem_strdup(text);
    for (char *quote; (quote = strchr(copy, '\''));)
        *quote = '"';
    json_t *value = NULL;
    assert_succeeds(value = json_read_lenient(copy, strlen(copy), &err));
    return value;
}

static json_t *trade_with(const char *fields) {
    json_auto_t *sound = parse("{'tid':4000000000000000123,'status':'PAID','payment':'1.00',"
                               "'created':'1970-01-02 08:00:00','modified':'1970-01-02 08:00:05'}");
    json_auto_t *changes = parse(fields);
    return json_overlaid(sound, changes);
}

TEST(an_id_is_kept_digit_for_digit_as_a_number_or_as_text) {
    static const char *const cases[][2] = {
        {"{}", "4000000000000000123"},
        {"{'tid':'4000000000000000124'}", "4000000000000000124"},
        {"{'tid':18446744073709551617}", "18446744073709551617"},
        {"{'tid':4.0e18,'tid_str':'4000000000000000125'}", "4000000000000000125"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_auto_t *trade = trade_with(cases[i][0]);
        struct order order = order_read(trade);
        assert_null(order.problem);
        assert_string_equal(order.tid, cases[i][1]);
        assert_int_equal(order.modified_ms, 86405000);
    }
}

TEST(a_payment_gets_two_decimals_and_never_passes_through_a_double) {
    static const char *const cases[][2] = {
        {"{'payment':'19.9'}", "19.90"}, {"{'payment':0.10}", "0.10"},
        {"{'payment':7}", "7.00"},       {"{'payment':'007.500'}", "7.50"},
        {"{'payment':''}", ""},          {"{'payment':9007199254740993.01}", "9007199254740993.01"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_auto_t *trade = trade_with(cases[i][0]);
        struct order order = order_read(trade);
        assert_null(order.problem);
        assert_string_equal(order.payment, cases[i][1]);
    }
}

TEST(an_order_that_cannot_be_stored_says_why) {
    static const char *const cases[][2] = {
        {"{'tid':3.3e18}", "tid"},
        {"{'tid':'123456789012345678901'}", "tid"},
        {"{'modified':'2026-02-30 00:00:00'}", "modified"},
        {"{'created':'0001-01-01 00:00:00'}", "created"},
        {"{'status':''}", "status"},
        {"{'payment':'1.005'}", "payment"},
        {"{'payment':'free'}", "payment"},
        {"{'payment':'12345678901234567.00'}", "payment"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_auto_t *trade = trade_with(cases[i][0]);
        const char *problem = order_read(trade).problem;
        assert_contains(problem ? problem : "", cases[i][1]);
    }
}

TEST(an_order_without_an_id_gets_the_same_stand_in_each_time) {
    json_auto_t *trades = parse("[{'a':1,'b':2}, {'b':2,'a':1}, null]");
    struct order orders[3];
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        orders[i] = order_read(json_array_get(trades, i));
    assert_false(order_has_id(&orders[0]));
    assert_string_equal(orders[0].tid, orders[1].tid);
    assert_string_not_equal(orders[0].tid, orders[2].tid);
}

TEST(a_version_is_its_modified_and_its_status) {
    struct order order = {.status = "PAID", .modified_ms = 5000};
    assert_int_equal(order_compare(&order, 6000, "NEW"), ORDER_OLDER);
    assert_int_equal(order_compare(&order, 5000, "PAID"), ORDER_SAME);
    assert_int_equal(order_compare(&order, 5000, "NEW"), ORDER_CHANGED);
    assert_int_equal(order_compare(&order, 4000, "PAID"), ORDER_CHANGED);
}

static void assert_merges(const char *older_text, const char *newer_text, const char *expected) {
    json_auto_t *older = parse(older_text);
    json_auto_t *newer = parse(newer_text);
    json_auto_t *wanted = parse(expected);
    json_auto_t *merged = order_merge(older, newer);
    FREED char *text = json_write(merged);
    if (!json_equal(merged, wanted))
        fail_msg("%s, not %s", text, expected);
}

TEST(a_thin_reply_erases_nothing) {
    assert_merges("{'s':'A','payment':'1.00','oaid':'x','orders':{'order':[{'oid':1}]}}",
                  "{'s':'B','payment':'','orders':{}}",
                  "{'s':'B','payment':'1.00','oaid':'x','orders':{'order':[{'oid':1}]}}");
}

TEST(sub_orders_are_merged_by_their_ids_and_other_lists_are_replaced) {
    assert_merges("{'orders':[{'oid':1,'refund_id':8},{'oid':2,'n':1}],'tags':[{'a':1},{'a':2}]}",
                  "{'orders':[{'oid':2,'n':5},{'oid':'1'}],'tags':[{'b':3}]}",
                  "{'orders':[{'oid':2,'n':5},{'oid':'1','refund_id':8}],'tags':[{'b':3}]}");
}
