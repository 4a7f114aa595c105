#include "sandbox/taobao/apis.h"

#include "base/text.h"
#include "sandbox/grow.h"
#include "sandbox/taobao/beijing.h"
#include "sandbox/taobao/trade_fields.h"

enum { PAGE_SIZE_LIMIT = 100, DAY_SECONDS = 86400 };

/* What a list call asks for. */
struct query {
    const char *fields;
    int64_t start_seconds, end_seconds;
    uint64_t types;
    unsigned statuses; /* A bit for each. */
    int64_t page_no, page_size;
    bool use_has_next;
};

static bool is_within_reach(const struct market *market, const struct order *order) {
    return order->created_seconds * SECOND_MS >=
           market->now_ms - market->switches->reach_days * DAY_MS;
}

static bool read_window(struct call *call, struct query *query) {
    bool by_modified = call->api == API_INCREMENT;
    const char *start = by_modified ? "start_modified" : "start_created";
    const char *end = by_modified ? "end_modified" : "end_created";
    if ((by_modified && !(call_require(call, start) && call_require(call, end))) ||
        !call_read_seconds(call, start, &query->start_seconds) ||
        !call_read_seconds(call, end, &query->end_seconds))
        return false;
    int64_t length_seconds = query->end_seconds - query->start_seconds;
    if (length_seconds < 0 || (by_modified && length_seconds == 0))
        return call_refuse_invalid(call, end, "the end must be later than the start");
    if (by_modified && length_seconds > DAY_SECONDS)
        return call_refuse_invalid(call, end, "the window is longer than a day");
    enum future_window future = call->market->switches->future_window;
    int64_t now_seconds = call->market->now_ms / SECOND_MS;
    if (future != FUTURE_ALLOW && query->start_seconds > now_seconds)
        return call_refuse_invalid(call, start, "the window starts in the future");
    if (future == FUTURE_REFUSE_END && call_param(call, end) && query->end_seconds > now_seconds)
        return call_refuse_invalid(call, end, "the window ends in the future");
    return true;
}

/* The set that a `status` filter names; 0 if it names none. */
static unsigned statuses_named(const char *name) {
    if (!name)
        return ~0U;
    if (text_equal(name, "ALL_WAIT_PAY"))
        return 1U << WAIT_BUYER_PAY | 1U << TRADE_NO_CREATE_PAY;
    if (text_equal(name, "ALL_CLOSED"))
        return 1U << TRADE_CLOSED | 1U << TRADE_CLOSED_BY_TAOBAO;
    for (unsigned status = STATUS_NEXT + 1; status < STATUS_COUNT; status++)
        if (text_equal(name, status_names[status]))
            return 1U << status;
    return 0;
}

static bool read_query(struct call *call, struct query *query) {
    const struct switches *switches = call->market->switches;
    *query = (struct query){.fields = call_param(call, "fields"),
                            .end_seconds = UINT32_MAX,
                            .statuses = statuses_named(call_param(call, "status")),
                            .page_no = 1,
                            .page_size = DEFAULT_PAGE_SIZE};
    if (!call_require(call, "fields") || !read_window(call, query) ||
        !call_read_number(call, "page_no", INT32_MAX, &query->page_no) ||
        !call_read_number(call, "page_size", PAGE_SIZE_LIMIT, &query->page_size) ||
        !call_read_flag(call, "use_has_next", &query->use_has_next))
        return false;
    if (!query->statuses)
        return call_refuse_invalid(call, "status", "not one known status");
    if (!trade_types_select(&call->market->types, call_param(call, "type"),
                            call->api == API_INCREMENT, &query->types) &&
        switches->unknown_type == UNKNOWN_REFUSE)
        return call_refuse_invalid(call, "type", "a type is unknown");
    if (switches->deepest_row && query->page_no * query->page_size > switches->deepest_row)
        return call_refuse_invalid(call, "gain-number-too-large", "the page is too deep");
    return true;
}

/* Newest first. It looks only at the orders in the window. */
static void find_matches(const struct call *call, const struct query *query, struct marks *found) {
    const struct market *market = call->market;
    size_t count = 0;
    const uint64_t *marks = timeline_read(
        call->api == API_INCREMENT ? &call->shop->by_modified : &call->shop->by_created,
        query->start_seconds + (market->switches->start_bound == BOUND_OPEN),
        query->end_seconds - (market->switches->end_bound == BOUND_OPEN), &count);
    while (count-- > 0) {
        const struct order *order = &market->orders.items[mark_order(marks[count])];
        if (query->types >> order->type & 1 && query->statuses >> order->listed.status & 1 &&
            is_within_reach(market, order))
            APPEND(found, marks[count]);
    }
}

static void write_empty_page(struct writer *reply, enum empty_page form) {
    static const char *const forms[] = {
        [EMPTY_OBJECT] = "{}", [EMPTY_LIST] = "{\"trade\":[]}", [EMPTY_BARE_LIST] = "[]"};
    if (form != EMPTY_ABSENT)
        writer_literal(reply, "trades", reply->form == FORM_XML ? "" : forms[form]);
}

static void write_trades(struct call *call, const char *fields, const uint64_t *marks,
                         size_t count) {
    struct selection selection = trade_fields_select(fields, true, call->market->switches);
    writer_open_list(&call->reply, "trades", "trade");
    for (size_t i = 0; i < count; i++) {
        struct order *order = &call->market->orders.items[mark_order(marks[i])];
        struct trade trade;
        trade_invent(&trade, call->market, order, order->listed);
        writer_open_item(&call->reply, "trade");
        trade_fields_write(&call->reply, &trade, &selection);
        writer_close(&call->reply, "trade");
        if (!call->is_spoiled && order->revision_served_in_list != order->listed.revision) {
            order->revision_served_in_list = order->listed.revision;
            call->versions_listed++;
        }
    }
    writer_close_list(&call->reply, "trades");
}

static void write_page(struct call *call, const struct query *query, const struct marks *found) {
    const struct switches *switches = call->market->switches;
    size_t first = (size_t)((query->page_no - 1) * query->page_size);
    size_t end = first + (size_t)query->page_size;
    if (!query->use_has_next)
        writer_number(&call->reply, "total_results", (int64_t)found->count);
    if (query->use_has_next || switches->stray_has_next)
        writer_literal(&call->reply, "has_next",
                       query->use_has_next && end < found->count ? "true" : "false");
    if (first < found->count)
        write_trades(call, query->fields, found->items + first, MIN(end, found->count) - first);
    else
        write_empty_page(&call->reply, switches->empty_page);
}

static struct order *pick_order(struct market *market, const struct marks *found) {
    int64_t at = random_between(&market->random, 0, (int64_t)found->count - 1);
    return &market->orders.items[mark_order(found->items[at])];
}

/* Makes the next page of this list start somewhere else. */
static void disturb(struct market *market, const struct marks *found) {
    for (int64_t i = 0; i < market->switches->changes_per_page; i++)
        market_step(market, pick_order(market, found));
    for (int64_t i = 0;
         i < market->switches->arrivals_per_page && market->orders.count < ORDER_LIMIT; i++) {
        const struct order *twin = pick_order(market, found);
        struct order draft = {
            .shop = twin->shop, .type = twin->type, .created_seconds = twin->created_seconds};
        market_plant(market, draft,
                     (struct revision){twin->listed.status, twin->listed.modified_seconds, 0});
    }
}

bool api_list(struct call *call) {
    struct market *market = call->market;
    struct query query;
    if (!read_query(call, &query))
        return false;
    SCOPED(marks) found = {0};
    find_matches(call, &query, &found);
    if (market->switches->shuffle_ties)
        marks_shuffle_ties(&found, &market->random);
    write_page(call, &query, &found);
    if (!market->frozen && found.count > (size_t)query.page_size)
        disturb(market, &found);
    return true;
}

bool api_fullinfo(struct call *call) {
    struct market *market = call->market;
    int64_t tid = 0;
    if (!call_require(call, "fields") || !call_require(call, "tid") ||
        !call_read_number(call, "tid", INT64_MAX, &tid))
        return false;
    struct order *order = market_find_order(market, tid);
    if (!order || &market->shops.items[order->shop] != call->shop ||
        !is_within_reach(market, order))
        return call_refuse(call, market->switches->error_code, "isv.trade-not-exist", "订单不存在");
    struct version first = {1, order->created_seconds, WAIT_BUYER_PAY};
    struct trade trade;
    trade_invent(&trade, market, order, call->is_stale ? first : order->current);
    struct selection selection =
        trade_fields_select(call_param(call, "fields"), false, market->switches);
    writer_open(&call->reply, "trade");
    trade_fields_write(&call->reply, &trade, &selection);
    writer_close(&call->reply, "trade");
    if (!call->is_spoiled) {
        call->fullinfo_repeats = order->revision_served_in_full == order->current.revision;
        order->revision_served_in_full = order->current.revision;
    }
    return true;
}

bool api_time(struct call *call) {
    writer_text(&call->reply, "time", beijing_text(call->market->now_ms).text);
    return true;
}
