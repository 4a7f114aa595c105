#include "sandbox/taobao/routes.h"

#include <inttypes.h>

#include "base/json.h"
#include "base/text.h"
#include "sandbox/taobao/beijing.h"
#include "sandbox/taobao/taobao.h"
#include "sandbox/taobao/trade.h"

enum { BATCH_LIMIT = 100000, SHIFT_LIMIT_SECONDS = 3650 * 86400 };

static const tide_field no_fields[] = {{0}};

static struct market *market_of(void *taobao) {
    return &((struct taobao *)taobao)->market;
}

static struct shop *find_shop(const struct market *market, const char *seller_id, tide_error *err) {
    struct shop *shop = market_find_shop(market, seller_id);
    if (!shop)
        tide_fail(err, TIDE_NOT_FOUND, "there is no shop %s", seller_id);
    return shop;
}

static struct order *find_order(const struct market *market, const char *text, tide_error *err) {
    int64_t tid = 0;
    struct order *order = text_to_int(text, &tid) ? market_find_order(market, tid) : NULL;
    if (!order)
        tide_fail(err, TIDE_NOT_FOUND, "there is no order %s", text);
    return order;
}

/* Orders keep their times in 32 bits. */
static bool check_time(int64_t ms, tide_error *err) {
    return (ms >= SECOND_MS && ms / SECOND_MS < UINT32_MAX) ||
           tide_fail(err, TIDE_INVALID, "times must lie between 1970 and 2106");
}

static json_t *shop_to_json(const struct shop *shop) {
    return json_pack("{s:s,s:s,s:s}", "seller_id", shop->seller_id, "name", shop->name,
                     "session_key", shop->session_key);
}

static json_t *tid_to_json(const struct market *market, const struct order *order) {
    return json_sprintf("%" PRId64, market_tid(market, order));
}

static json_t *order_to_json(const struct market *market, const struct order *order) {
    struct trade trade;
    trade_invent(&trade, market, order, order->current);
    json_t *json = json_object();
    json_put(json, "tid", tid_to_json(market, order));
    json_put(json, "seller_id", json_text(market->shops.items[order->shop].seller_id));
    json_put(json, "status", json_text(trade.status));
    json_put(json, "created", json_text(beijing_text(trade.created * SECOND_MS).text));
    json_put(json, "modified", json_text(beijing_text(trade.modified * SECOND_MS).text));
    json_put(json, "payment", json_text(yuan_of(trade.payment).text));
    json_put(json, "type", json_text(trade.type));
    return json;
}

static json_t *list_shops(void *taobao, UNUSED const void *input, UNUSED tide_error *err) {
    const struct market *market = market_of(taobao);
    json_t *shops = json_array();
    for (size_t i = 0; i < market->shops.count; i++)
        json_push(shops, shop_to_json(&market->shops.items[i]));
    return json_pack("{s:o}", "shops", shops);
}

struct opening {
    const char *name;
    int64_t orders_per_day, days;
};
static const tide_field opening_fields[] = {
    {TIDE_FIELD(struct opening, name), .max = 200, .help = "Invented if absent"},
    {TIDE_FIELD(struct opening, orders_per_day), .max = ORDER_LIMIT, .help = "On average"},
    {TIDE_FIELD(struct opening, days), .fallback = "1", .max = HISTORY_DAYS_LIMIT,
     .help = "History starts at midnight this many days ago"},
    {0},
};

static json_t *add_shop(void *taobao, const void *input, tide_error *err) {
    const struct opening *opening = input;
    struct market *market = market_of(taobao);
    if (!market_open_shops(market, 1, opening->orders_per_day, opening->days, err))
        return NULL;
    struct shop *shop = &market->shops.items[market->shops.count - 1];
    if (opening->name)
        mem_replace(&shop->name, opening->name);
    return shop_to_json(shop);
}

struct seller {
    const char *seller_id;
};
static const tide_field seller_fields[] = {
    {TIDE_FIELD(struct seller, seller_id), .format = TIDE_ID, .required = true, .help = "The shop"},
    {0},
};

static json_t *kill_key(void *taobao, const void *input, tide_error *err) {
    struct shop *shop =
        find_shop(market_of(taobao), ((const struct seller *)input)->seller_id, err);
    if (!shop)
        return NULL;
    shop->key_is_dead = true;
    return shop_to_json(shop);
}

static json_t *replace_key(void *taobao, const void *input, tide_error *err) {
    struct shop *shop =
        find_shop(market_of(taobao), ((const struct seller *)input)->seller_id, err);
    if (!shop)
        return NULL;
    market_issue_key(market_of(taobao), shop);
    return shop_to_json(shop);
}

struct planting {
    const char *seller_id, *type;
    int64_t count, step_seconds, lag_ms;
    tide_time created, modified;
    enum status status;
    enum flaw flaw;
    bool hidden;
};
#define PLANTING(member) TIDE_FIELD(struct planting, member)
static const tide_field planting_fields[] = {
    {PLANTING(seller_id), .format = TIDE_ID, .required = true, .help = "The shop"},
    {PLANTING(count), .fallback = "1", .min = 1, .max = BATCH_LIMIT, .help = "Orders to add"},
    {PLANTING(created), .help = "Of the first; else `modified`, or now"},
    {PLANTING(modified), .help = "Of the first; else `created`"},
    {PLANTING(step_seconds), .max = 86400, .help = "From each order to the next"},
    {PLANTING(type), .fallback = "fixed", .max = 64, .help = "Documented or not"},
    {PLANTING(status), .fallback = "WAIT_SELLER_SEND_GOODS", .choices = status_names,
     .help = "Of each order"},
    {PLANTING(lag_ms), .max = LAG_LIMIT_MS, .help = "Until the lists show them"},
    {PLANTING(flaw), .choices = flaw_names, .help = "What is wrong with each"},
    {PLANTING(hidden), .help = "No list shows them until they are revealed"},
    {0},
};

static int64_t given_or(tide_time time, int64_t fallback_ms) {
    return time.given ? time.ms : fallback_ms;
}

static json_t *plant_orders(void *taobao, const void *input, tide_error *err) {
    const struct planting *planting = input;
    struct market *market = market_of(taobao);
    int64_t created_ms = given_or(planting->created, given_or(planting->modified, market->now_ms));
    int64_t modified_ms = given_or(planting->modified, created_ms);
    int64_t span_ms = planting->count * planting->step_seconds * SECOND_MS;
    const struct shop *shop = find_shop(market, planting->seller_id, err);
    struct order draft = {.created_seconds = (uint32_t)(created_ms / SECOND_MS),
                          .flaw = planting->flaw,
                          .is_hidden = planting->hidden};
    if (!shop || !check_time(MIN(created_ms, modified_ms), err) ||
        !check_time(MAX(created_ms, modified_ms) + span_ms, err) ||
        !market_has_room(market, planting->count, err) ||
        !trade_types_learn(&market->types, planting->type, &draft.type, err))
        return NULL;
    draft.shop = (uint16_t)(shop - market->shops.items);
    struct revision first = {planting->status, (uint32_t)(modified_ms / SECOND_MS),
                             planting->lag_ms};
    json_t *tids = json_array();
    for (int64_t i = 0; i < planting->count; i++) {
        json_push(tids, tid_to_json(market, market_plant(market, draft, first)));
        draft.created_seconds += (uint32_t)planting->step_seconds;
        first.modified_seconds += (uint32_t)planting->step_seconds;
    }
    return json_pack("{s:o}", "tids", tids);
}

struct change {
    const char *tid;
    enum status status;
    tide_time modified;
    bool silent, repair;
    int64_t lag_ms;
};
static const tide_field change_fields[] = {
    {TIDE_FIELD(struct change, tid), .format = TIDE_ID, .required = true, .help = "The order"},
    {TIDE_FIELD(struct change, status), .choices = status_names, .help = "Its new status"},
    {TIDE_FIELD(struct change, modified), .help = "Now, if absent"},
    {TIDE_FIELD(struct change, silent), .help = "Keep `modified` as it was"},
    {TIDE_FIELD(struct change, lag_ms), .max = LAG_LIMIT_MS, .help = "Until the lists show it"},
    {TIDE_FIELD(struct change, repair), .help = "Remove its flaw"},
    {0},
};

static json_t *change_order(void *taobao, const void *input, tide_error *err) {
    const struct change *change = input;
    struct market *market = market_of(taobao);
    int64_t modified_ms = given_or(change->modified, market->now_ms);
    struct order *order = find_order(market, change->tid, err);
    if (!order || !check_time(modified_ms, err))
        return NULL;
    uint32_t modified_seconds =
        change->silent ? order->current.modified_seconds : (uint32_t)(modified_ms / SECOND_MS);
    market_revise(market, order,
                  (struct revision){change->status, modified_seconds, change->lag_ms});
    if (change->repair)
        order->flaw = FLAW_NONE;
    return order_to_json(market, order);
}

struct revealing {
    const char *tid;
};
static const tide_field revealing_fields[] = {
    {TIDE_FIELD(struct revealing, tid), .format = TIDE_ID, .required = true, .help = "The order"},
    {0},
};

static json_t *reveal_order(void *taobao, const void *input, tide_error *err) {
    struct market *market = market_of(taobao);
    struct order *order = find_order(market, ((const struct revealing *)input)->tid, err);
    if (!order)
        return NULL;
    market_reveal(market, order);
    return order_to_json(market, order);
}

enum code_form { CODE_AS_GIVEN, CODE_SUB_ORDER, CODE_SUFFIXED };
static const char *const code_form_names[] = {"as_given", "sub_order", "suffixed", NULL};

struct billing {
    const char *seller_id;
    tide_texts codes;
    enum code_form form;
    bool together;
    int64_t order_source, order_type, step_seconds;
    tide_time modified;
};
#define BILLING(member) TIDE_FIELD(struct billing, member)
static const tide_field billing_fields[] = {
    {BILLING(seller_id), .format = TIDE_ID, .required = true, .help = "The shop"},
    {BILLING(codes), .max = BATCH_LIMIT, .help = "Order numbers; with none, a stock movement"},
    {BILLING(form), .choices = code_form_names, .help = "How the bills write them"},
    {BILLING(together), .help = "One bill for all of them, not one for each"},
    {BILLING(order_source), .fallback = "201", .max = 999, .help = "The sales channel"},
    {BILLING(order_type), .fallback = "201", .max = 999, .help = "What the warehouse does"},
    {BILLING(modified), .help = "Of the first; else now"},
    {BILLING(step_seconds), .max = 86400, .help = "From each bill to the next"},
    {0},
};

static json_t *write_code(const struct market *market, const char *given, enum code_form form,
                          tide_error *err) {
    if (form != CODE_SUB_ORDER)
        return json_sprintf("%s%s", given, form == CODE_SUFFIXED ? "-1" : "");
    const struct order *order = find_order(market, given, err);
    if (!order)
        return NULL;
    struct trade trade;
    trade_invent(&trade, market, order, order->current);
    return json_sprintf("%" PRId64, trade.items[trade.item_count - 1].oid);
}

static json_t *write_codes(const struct market *market, const struct billing *billing,
                           tide_error *err) {
    json_auto_t *codes = json_array();
    for (size_t i = 0; i < billing->codes.count; i++) {
        json_t *code = write_code(market, billing->codes.items[i], billing->form, err);
        if (!code)
            return NULL;
        json_push(codes, code);
    }
    return json_incref(codes);
}

static json_t *plant_bills(void *taobao, const void *input, tide_error *err) {
    const struct billing *billing = input;
    const struct market *market = market_of(taobao);
    bool is_one = billing->together || billing->codes.count == 0;
    size_t count = is_one ? 1 : billing->codes.count;
    int64_t modified_ms = given_or(billing->modified, market->now_ms);
    struct shop *shop = find_shop(market, billing->seller_id, err);
    if (!shop || !check_time(modified_ms, err) ||
        !check_time(modified_ms + (int64_t)count * billing->step_seconds * SECOND_MS, err))
        return NULL;
    if (shop->bills.count + count > BILL_LIMIT) {
        tide_fail(err, TIDE_TOO_LARGE, "that would make more than %d bills", BILL_LIMIT);
        return NULL;
    }
    json_t *codes = write_codes(market, billing, err);
    if (!codes)
        return NULL;
    struct bill bill = {.source = billing->order_source,
                        .type = billing->order_type,
                        .modified_seconds = (uint32_t)(modified_ms / SECOND_MS)};
    for (size_t i = 0; i < count; i++) {
        bill.codes = is_one ? json_incref(codes) : json_pack("[O]", json_array_get(codes, i));
        bills_add(&shop->bills, bill);
        bill.modified_seconds += (uint32_t)billing->step_seconds;
    }
    return json_pack("{s:o}", "codes", codes);
}

struct inquiry {
    const char *seller_id, *after;
    int64_t limit;
};
static const tide_field inquiry_fields[] = {
    {TIDE_FIELD(struct inquiry, seller_id), .format = TIDE_ID, .help = "All shops, if absent"},
    {TIDE_FIELD(struct inquiry, after), .format = TIDE_ID, .help = "The last reply's `next`"},
    {TIDE_FIELD(struct inquiry, limit), .fallback = "100000", .min = 1, .max = BATCH_LIMIT,
     .help = "Orders in one reply"},
    {0},
};

static json_t *tell_truth(void *taobao, const void *input, tide_error *err) {
    const struct inquiry *inquiry = input;
    const struct market *market = market_of(taobao);
    const struct shop *shop = NULL;
    const struct order *last = NULL;
    if ((inquiry->seller_id && !(shop = find_shop(market, inquiry->seller_id, err))) ||
        (inquiry->after && !(last = find_order(market, inquiry->after, err))))
        return NULL;
    json_t *orders = json_array();
    json_t *truth = json_pack("{s:o}", "orders", orders);
    for (size_t i = last ? (size_t)(last - market->orders.items) + 1 : 0; i < market->orders.count;
         i++) {
        const struct order *order = &market->orders.items[i];
        if (shop && shop != &market->shops.items[order->shop])
            continue;
        if ((int64_t)json_array_size(orders) == inquiry->limit) {
            json_put(truth, "next", tid_to_json(market, last));
            break;
        }
        json_push(orders, order_to_json(market, order));
        last = order;
    }
    return truth;
}

static json_t *freeze(void *taobao, UNUSED const void *input, UNUSED tide_error *err) {
    struct market *market = market_of(taobao);
    market->frozen = true;
    /* The next whole second, so that even a window with an open end holds the last change. */
    int64_t visible_ms = (MAX(market->all_listed_ms, market->now_ms) / SECOND_MS + 1) * SECOND_MS;
    return json_pack("{s:s,s:I}", "visible_at", beijing_text(visible_ms).text, "wait_ms",
                     (json_int_t)(visible_ms - market->now_ms));
}

static json_t *read_clock(void *taobao, UNUSED const void *input, UNUSED tide_error *err) {
    return json_pack("{s:s}", "now", beijing_text(market_of(taobao)->now_ms).text);
}

struct shift {
    int64_t shift_seconds;
};
static const tide_field shift_fields[] = {
    {TIDE_FIELD(struct shift, shift_seconds), .required = true, .min = -SHIFT_LIMIT_SECONDS,
     .max = SHIFT_LIMIT_SECONDS, .help = "Forward, or back if negative"},
    {0},
};

static json_t *shift_clock(void *service, const void *input, tide_error *err) {
    struct taobao *taobao = service;
    int64_t shift_ms = ((const struct shift *)input)->shift_seconds * SECOND_MS;
    if (!check_time(taobao->market.now_ms + shift_ms, err))
        return NULL;
    taobao->clock_shift_ms += shift_ms;
    taobao_catch_up(taobao);
    return read_clock(taobao, NULL, err);
}

static json_t *set_switches(void *service, const void *input, tide_error *err) {
    struct taobao *taobao = service;
    json_auto_t *given = json_overlaid(taobao->switches_given, (json_t *)input);
    if (!switches_parse(given, &taobao->switches, err))
        return NULL;
    json_decref(taobao->switches_given);
    taobao->switches_given = json_incref(given);
    return json_incref(given);
}

static json_t *add_fault(void *taobao, const void *input, tide_error *err) {
    return faults_add(&((struct taobao *)taobao)->faults, (json_t *)input, err) ? json_object()
                                                                                : NULL;
}

static json_t *clear_faults(void *taobao, UNUSED const void *input, UNUSED tide_error *err) {
    faults_clear(&((struct taobao *)taobao)->faults);
    return json_object();
}

struct banning {
    int64_t seconds;
    enum ban_kind sub_code;
    enum api method;
};
static const tide_field banning_fields[] = {
    {TIDE_FIELD(struct banning, seconds), .required = true, .max = BAN_LIMIT_SECONDS,
     .help = "0 lifts a ban"},
    {TIDE_FIELD(struct banning, sub_code), .choices = ban_sub_codes, .help = "Its kind"},
    {TIDE_FIELD(struct banning, method), .choices = api_names, .help = "Only this method"},
    {0},
};

static json_t *ban(void *service, const void *input, UNUSED tide_error *err) {
    struct taobao *taobao = service;
    const struct banning *banning = input;
    int64_t until_ms = taobao->market.now_ms + banning->seconds * SECOND_MS;
    throttle_ban(&taobao->throttle, banning->method, (struct ban){banning->sub_code, until_ms});
    return json_object();
}

static json_t *read_stats(void *taobao, UNUSED const void *input, UNUSED tide_error *err) {
    return stats_to_json(&((struct taobao *)taobao)->stats);
}

static json_t *reset_stats(void *taobao, UNUSED const void *input, UNUSED tide_error *err) {
    stats_reset(&((struct taobao *)taobao)->stats);
    return json_object();
}

const struct control_route taobao_routes[] = {
    {"GET", "/sandbox/shops", list_shops, {no_fields, 0}},
    {"POST", "/sandbox/shops", add_shop, TIDE_TABLE(struct opening, opening_fields)},
    {"POST", "/sandbox/keys/kill", kill_key, TIDE_TABLE(struct seller, seller_fields)},
    {"POST", "/sandbox/keys/replace", replace_key, TIDE_TABLE(struct seller, seller_fields)},
    {"POST", "/sandbox/orders", plant_orders, TIDE_TABLE(struct planting, planting_fields)},
    {"POST", "/sandbox/orders/change", change_order, TIDE_TABLE(struct change, change_fields)},
    {"POST", "/sandbox/orders/reveal", reveal_order,
     TIDE_TABLE(struct revealing, revealing_fields)},
    {"POST", "/sandbox/bills", plant_bills, TIDE_TABLE(struct billing, billing_fields)},
    {"GET", "/sandbox/truth", tell_truth, TIDE_TABLE(struct inquiry, inquiry_fields)},
    {"POST", "/sandbox/freeze", freeze, {no_fields, 0}},
    {"GET", "/sandbox/clock", read_clock, {no_fields, 0}},
    {"POST", "/sandbox/clock", shift_clock, TIDE_TABLE(struct shift, shift_fields)},
    {"POST", "/sandbox/switches", set_switches, {0}},
    {"POST", "/sandbox/faults", add_fault, {0}},
    {"DELETE", "/sandbox/faults", clear_faults, {no_fields, 0}},
    {"POST", "/sandbox/ban", ban, TIDE_TABLE(struct banning, banning_fields)},
    {"GET", "/sandbox/stats", read_stats, {no_fields, 0}},
    {"DELETE", "/sandbox/stats", reset_stats, {no_fields, 0}},
    {0},
};
