/* trade.h: one version of an order in full, invented afresh from what is stored of it. Pure. */
#pragma once

#include "sandbox/taobao/market.h"

enum { ITEM_LIMIT = 3 };

/* A time or an id of 0, and NULL, are "not set". Money is in fen. */
struct item {
    int64_t oid, num_iid, refund_id;
    int64_t num, price, total_fee, discount_fee, payment;
    int64_t end_time;
    const char *title, *sku_properties_name, *status, *refund_status;
};

struct trade {
    int64_t tid;
    int64_t created, modified, pay_time, consign_time, end_time;
    int64_t payment, total_fee, post_fee, discount_fee, commission_fee, coupon_fee;
    const char *type, *status, *step_trade_status, *title, *seller_nick, *seller_memo;
    const char *buyer_nick, *buyer_message, *oaid;
    const char *receiver_name, *receiver_state, *receiver_address, *receiver_mobile;
    enum flaw flaw;
    size_t item_count;
    struct item items[ITEM_LIMIT];
    char oaid_text[24];
};

void trade_invent(struct trade *trade, const struct market *market, const struct order *order,
                  struct version version);

struct yuan {
    char text[24];
};
struct yuan yuan_of(int64_t fen); /* 19.90 */
