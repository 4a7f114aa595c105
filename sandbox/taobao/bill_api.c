#include <inttypes.h>

#include "sandbox/grow.h"
#include "sandbox/taobao/apis.h"
#include "sandbox/taobao/beijing.h"

enum { BILL_PAGE_LIMIT = 50 };

#define BILL_ITEM "cainiao_bill_query_orderinfolist"

struct bill_query {
    int64_t start_seconds, end_seconds;
    int64_t type; /* 0 for any. */
    int64_t page_no, page_size;
};

static bool read_query(struct call *call, struct bill_query *query) {
    *query = (struct bill_query){.page_no = 1, .page_size = BILL_PAGE_LIMIT};
    return call_require(call, "start_modified_time") && call_require(call, "end_modified_time") &&
           call_read_seconds(call, "start_modified_time", &query->start_seconds) &&
           call_read_seconds(call, "end_modified_time", &query->end_seconds) &&
           call_read_number(call, "order_type", INT32_MAX, &query->type) &&
           call_read_number(call, "page_no", INT32_MAX, &query->page_no) &&
           call_read_number(call, "page_size", BILL_PAGE_LIMIT, &query->page_size) &&
           (query->start_seconds <= query->end_seconds ||
            call_refuse_invalid(call, "end_modified_time", "the end is before the start"));
}

/* Newest first. */
static void find_matches(const struct call *call, const struct bill_query *query,
                         struct marks *found) {
    struct bills *bills = &call->shop->bills;
    const struct switches *switches = call->market->switches;
    size_t count = 0;
    const uint64_t *marks = timeline_read(
        &bills->by_modified, query->start_seconds + (switches->start_bound == BOUND_OPEN),
        query->end_seconds - (switches->end_bound == BOUND_OPEN), &count);
    while (count-- > 0)
        if (!query->type || bills->items[mark_order(marks[count])].type == query->type)
            APPEND(found, marks[count]);
}

static void write_codes(struct writer *reply, const json_t *codes) {
    writer_open_list(reply, "order_source_codes", "string");
    for (size_t i = 0; i < json_array_size(codes); i++)
        writer_text_item(reply, "string", json_string_value(json_array_get(codes, i)));
    writer_close_list(reply, "order_source_codes");
}

static void write_bill(struct writer *reply, const struct shop *shop, uint32_t number) {
    const struct bill *bill = &shop->bills.items[number];
    FREED char *cn_code = mem_format("LBX%s%08" PRIu32, shop->seller_id, number);
    FREED char *code = mem_format("CK%08" PRIu32, number);
    writer_open_item(reply, BILL_ITEM);
    writer_open(reply, "order_info");
    writer_text(reply, "cn_order_code", cn_code);
    writer_text(reply, "order_code", code);
    writer_number(reply, "order_type", bill->type);
    if (json_array_size(bill->codes) > 0) {
        writer_number(reply, "order_source", bill->source);
        write_codes(reply, bill->codes);
    }
    writer_text(reply, "store_code", "HGH001");
    writer_text(reply, "status", "WMS_CONFIRMED");
    writer_text(reply, "modified_time", beijing_text(bill->modified_seconds * SECOND_MS).text);
    writer_close(reply, "order_info");
    writer_close(reply, BILL_ITEM);
}

bool api_bills(struct call *call) {
    struct bill_query query;
    if (!read_query(call, &query))
        return false;
    SCOPED(marks) found = {0};
    find_matches(call, &query, &found);
    if (call->market->switches->shuffle_ties)
        marks_shuffle_ties(&found, &call->market->random);
    writer_number(&call->reply, "total_count", (int64_t)found.count);
    size_t first = (size_t)((query.page_no - 1) * query.page_size);
    if (first >= found.count)
        return true;
    writer_open_list(&call->reply, "order_info_list", BILL_ITEM);
    for (size_t i = first; i < MIN(first + (size_t)query.page_size, found.count); i++)
        write_bill(&call->reply, call->shop, mark_order(found.items[i]));
    writer_close_list(&call->reply, "order_info_list");
    return true;
}
