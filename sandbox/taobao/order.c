#include "sandbox/taobao/order.h"

#include <stddef.h>

#include "base/clock.h"

#define FIRST_TID INT64_C(4000000000000000000)
#define TID_STRIDE (INT64_C(1) << 33)
#define NAMED(status) [status] = #status

const char *const status_names[] = {
    [STATUS_NEXT] = "next",          NAMED(TRADE_NO_CREATE_PAY),
    NAMED(WAIT_BUYER_PAY),           NAMED(PAY_PENDING),
    NAMED(WAIT_PRE_AUTH_CONFIRM),    NAMED(PAID_FORBID_CONSIGN),
    NAMED(WAIT_SELLER_SEND_GOODS),   NAMED(SELLER_CONSIGNED_PART),
    NAMED(WAIT_BUYER_CONFIRM_GOODS), NAMED(TRADE_BUYER_SIGNED),
    NAMED(TRADE_FINISHED),           NAMED(TRADE_CLOSED),
    NAMED(TRADE_CLOSED_BY_TAOBAO),   [STATUS_COUNT] = NULL,
};

const char *const flaw_names[] = {"none",     "control_characters", "bad_bytes",
                                  "bad_date", "bad_payment",        NULL};

enum { HAS_PAID = 1 << PAID, HAS_SHIPPED = HAS_PAID | 1 << SHIPPED, HAS_ENDED = 1 << ENDED };
enum { RARE_PERCENT = 8 };

static const struct stage {
    enum status usual, rare; /* What follows. */
    int64_t longest_rest_ms;
    unsigned milestones;
} stages[STATUS_COUNT] = {
    [STATUS_NEXT] = {WAIT_BUYER_PAY, TRADE_NO_CREATE_PAY, 0, 0},
    [TRADE_NO_CREATE_PAY] = {WAIT_BUYER_PAY, TRADE_CLOSED_BY_TAOBAO, MINUTE_MS, 0},
    [WAIT_BUYER_PAY] = {WAIT_SELLER_SEND_GOODS, TRADE_CLOSED_BY_TAOBAO, 10 * MINUTE_MS, 0},
    [PAY_PENDING] = {WAIT_SELLER_SEND_GOODS, TRADE_CLOSED_BY_TAOBAO, HOUR_MS, 0},
    [WAIT_PRE_AUTH_CONFIRM] = {WAIT_SELLER_SEND_GOODS, TRADE_CLOSED_BY_TAOBAO, HOUR_MS, 0},
    [PAID_FORBID_CONSIGN] = {WAIT_SELLER_SEND_GOODS, TRADE_CLOSED, HOUR_MS, HAS_PAID},
    [WAIT_SELLER_SEND_GOODS] = {WAIT_BUYER_CONFIRM_GOODS, TRADE_CLOSED, DAY_MS, HAS_PAID},
    [SELLER_CONSIGNED_PART] = {WAIT_BUYER_CONFIRM_GOODS, TRADE_CLOSED, DAY_MS, HAS_SHIPPED},
    [WAIT_BUYER_CONFIRM_GOODS] = {TRADE_FINISHED, TRADE_CLOSED, 7 * DAY_MS, HAS_SHIPPED},
    [TRADE_BUYER_SIGNED] = {TRADE_FINISHED, TRADE_CLOSED, DAY_MS, HAS_SHIPPED},
    [TRADE_FINISHED] = {TRADE_FINISHED, TRADE_FINISHED, 80 * DAY_MS, HAS_SHIPPED | HAS_ENDED},
    [TRADE_CLOSED] = {TRADE_CLOSED, TRADE_CLOSED, 80 * DAY_MS, HAS_PAID | HAS_ENDED},
    [TRADE_CLOSED_BY_TAOBAO] = {TRADE_CLOSED_BY_TAOBAO, TRADE_CLOSED_BY_TAOBAO, DAY_MS, HAS_ENDED},
};

static bool is_rare(struct random *random) {
    return random_between(random, 1, 100) <= RARE_PERCENT;
}

int64_t order_tid(const struct order *order, uint32_t number) {
    return FIRST_TID + number * TID_STRIDE + order->dice;
}

int64_t order_number_of(int64_t tid) {
    return tid < FIRST_TID ? -1 : (tid - FIRST_TID) / TID_STRIDE;
}

bool status_has_passed(enum status status, enum milestone milestone) {
    return stages[status].milestones & 1U << milestone;
}

void order_revise(struct order *order, enum status status, uint32_t modified_seconds,
                  struct random *random) {
    const struct stage *stage = &stages[order->current.status];
    if (status == STATUS_NEXT)
        status = is_rare(random) ? stage->rare : stage->usual;
    order->current = (struct version){order->current.revision + 1, modified_seconds, status};
    for (enum milestone milestone = PAID; milestone < MILESTONE_COUNT; milestone++)
        if (status_has_passed(status, milestone) && !order->milestone_seconds[milestone])
            order->milestone_seconds[milestone] = modified_seconds;
}

int64_t order_rest_ms(const struct order *order, struct random *random) {
    /* A few orders move again long after they end, as when the buyer leaves a rating. */
    if (status_has_passed(order->current.status, ENDED) && !is_rare(random))
        return 0;
    return random_between(random, 2 * SECOND_MS, stages[order->current.status].longest_rest_ms);
}
