#include "sandbox/taobao/trade.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/mem.h"
#include "base/text.h"
#include "sandbox/taobao/beijing.h"

#define PICK(dice, array) (array)[random_next(dice) % COUNT_OF(array)]

/* Versions of clang-format disagree on the width of an emoji. */
/* clang-format off */
static const char *const titles[] = {
    "明前龙井 250g/罐 🍵",    "纯棉四件套 1.8m床",   "儿童雨靴 \"小黄鸭\" 🐤", "Type-C 快充线 2米",
    "手账本 A5 <点阵&横线>", "𠮷祥如意 陶瓷马克杯", "竹制砧板 大号\\加厚",
};
/* clang-format on */
static const char *const skus[] = {"颜色分类:米白;尺码:M", "颜色分类:藏青", "", NULL};
static const char *const buyers[] = {"t**", "小**", "爱**🌸", "z**", "海**"};
static const char *const messages[] = {NULL, NULL, "请尽快发货，谢谢😊", "放门卫处", ""};
static const char *const receivers[] = {"王**", "李**", "陈**", "赵**"};
static const char *const provinces[] = {"浙江省", "广东省", "四川省", "上海", "黑龙江省"};
static const char *const broken_texts[] = {
    [FLAW_CONTROL_CHARACTERS] = "第一行\r\n第二行\t\x01完",
    [FLAW_BAD_BYTES] = "半个字\xE5\xBA 和\xFF\xED\xA0\xBD",
};

struct yuan yuan_of(int64_t fen) {
    struct yuan yuan;
    snprintf(yuan.text, sizeof yuan.text, "%" PRId64 ".%02d", fen / 100, (int)(fen % 100));
    return yuan;
}

static void invent_items(struct trade *trade, struct random *dice, bool refunded) {
    static const size_t counts[] = {1, 1, 1, 1, 2, 2, ITEM_LIMIT};
    trade->item_count = PICK(dice, counts);
    trade->post_fee = random_between(dice, 0, 2) * 600;
    trade->payment = trade->post_fee;
    bool is_alone = trade->item_count == 1;
    for (size_t i = 0; i < trade->item_count; i++) {
        struct item *item = &trade->items[i];
        item->oid = trade->tid + (is_alone ? 0 : (int64_t)i + 1);
        item->num_iid = random_between(dice, INT64_C(600000000000), INT64_C(899999999999));
        item->title = PICK(dice, titles);
        item->sku_properties_name = PICK(dice, skus);
        item->num = random_between(dice, 1, 3);
        item->price = random_between(dice, 500, 39990);
        item->discount_fee = random_between(dice, 0, 3) * 100;
        item->total_fee = item->num * item->price - item->discount_fee;
        item->payment = item->total_fee + (is_alone ? trade->post_fee : 0);
        item->status = trade->status;
        item->end_time = trade->end_time;
        item->refund_status = refunded ? "SUCCESS" : "NO_REFUND";
        item->refund_id = refunded ? item->oid / 16 : 0;
        trade->total_fee += item->num * item->price;
        trade->payment += item->total_fee;
    }
    trade->commission_fee = trade->payment / 50;
}

static void invent_buyer(struct trade *trade, struct random *dice, int64_t now_ms) {
    trade->buyer_nick = PICK(dice, buyers);
    trade->buyer_message = PICK(dice, messages);
    trade->receiver_name = PICK(dice, receivers);
    trade->receiver_state = PICK(dice, provinces);
    trade->receiver_address = "***街道**路**号";
    trade->receiver_mobile = "***********";
    /* The token is another each calendar week; day 0 was a Thursday. */
    uint64_t week = (uint64_t)((now_ms + BEIJING_OFFSET_MS) / DAY_MS + 3) / 7;
    struct random weekly = {random_next(dice) + week};
    snprintf(trade->oaid_text, sizeof trade->oaid_text, "1%016" PRIX64, random_next(&weekly));
    trade->oaid = trade->oaid_text;
}

static void break_text(struct trade *trade, struct random *dice, int64_t percent) {
    if (trade->flaw == FLAW_NONE && random_between(dice, 1, 100) <= percent)
        trade->flaw = random_next(dice) % 2 ? FLAW_CONTROL_CHARACTERS : FLAW_BAD_BYTES;
    if (trade->flaw != FLAW_CONTROL_CHARACTERS && trade->flaw != FLAW_BAD_BYTES)
        return;
    trade->title = trade->buyer_nick = broken_texts[trade->flaw];
    for (size_t i = 0; i < trade->item_count; i++)
        trade->items[i].title = trade->title;
}

static int64_t time_of(const struct order *order, struct version version,
                       enum milestone milestone) {
    return status_has_passed(version.status, milestone) ? order->milestone_seconds[milestone] : 0;
}

void trade_invent(struct trade *trade, const struct market *market, const struct order *order,
                  struct version version) {
    const char *shop_name = market->shops.items[order->shop].name;
    *trade = (struct trade){
        .tid = market_tid(market, order),
        .created = order->created_seconds,
        .modified = version.modified_seconds,
        .pay_time = time_of(order, version, PAID),
        .consign_time = time_of(order, version, SHIPPED),
        .end_time = time_of(order, version, ENDED),
        .type = market->types.names[order->type],
        .status = status_names[version.status],
        .title = shop_name,
        .seller_nick = shop_name,
        .flaw = order->flaw,
    };
    if (trade->consign_time)
        trade->seller_memo = "已核对地址";
    if (text_equal(trade->type, "step"))
        trade->step_trade_status =
            trade->pay_time ? "FRONT_PAID_FINAL_PAID" : "FRONT_NOPAID_FINAL_NOPAID";
    struct random dice = {order->dice};
    invent_items(trade, &dice, version.status == TRADE_CLOSED);
    invent_buyer(trade, &dice, market->now_ms);
    break_text(trade, &dice, market->switches->broken_text_percent);
}
