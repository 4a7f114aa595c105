#include "base/text.h"
#include "jobs/taobao/repair.h"

struct batch {
    struct repair_shop *shop;
    struct fetch *fetches;
    enum priority priority;
    _Atomic size_t failures_in_a_row;
    atomic_bool stopped;
    tide_error *problem; /* Set by whoever sets `stopped`, as is the shop's fault. */
};

static void stop(struct batch *batch, struct fault fault, const tide_error *problem) {
    if (atomic_exchange(&batch->stopped, true))
        return;
    batch->shop->fault = fault;
    *batch->problem = *problem;
}

static bool concerns_only_the_order(const struct fault *fault) {
    return fault->kind != FAULT_LOCAL && fault->kind != FAULT_DEAD_KEY &&
           fault->kind != FAULT_SETUP && !fault_is_shortage(fault);
}

static void meet_failure(struct batch *batch, struct fetch *fetch, struct fault fault,
                         tide_error *why) {
    size_t outage = fetcher_width(batch->shop->repair->env) + OUTAGE_FAILURES;
    if (!concerns_only_the_order(&fault)) {
        stop(batch, fault, why);
        return;
    }
    fetch->outcome = FETCH_FAILED;
    text_fit(fetch->error, sizeof fetch->error, why->text);
    if (!park_order(&batch->shop->intake, &fetch->debt, why->text, NULL, why)) {
        stop(batch, (struct fault){.kind = FAULT_LOCAL}, why);
    } else if (fault.kind != FAULT_NO_ORDER && fault.kind != FAULT_REFUSED &&
               fetch->debt.failures == 0 && ++batch->failures_in_a_row >= outage) {
        tide_wrap(why, "one order after another fails, the last with");
        stop(batch, fault, why);
    }
}

static void fetch_one(size_t index, void *arg) {
    struct batch *batch = arg;
    const struct repair *repair = batch->shop->repair;
    struct fetch *fetch = &batch->fetches[index];
    struct errand errand = {&batch->shop->client, &fetch->debt, batch->priority, repair->until_ms,
                            ""};
    struct fault fault = {.kind = FAULT_LOCAL};
    tide_error why;
    if (batch->stopped)
        return;
    if (!repair_may_go_on(repair, &why)) {
        stop(batch, fault, &why);
    } else if (fetcher_fetch(repair->fetcher, &errand, &fault, &why)) {
        fetch->outcome = FETCH_STORED;
        text_fit(fetch->status, sizeof fetch->status, errand.status);
        batch->failures_in_a_row = 0;
    } else {
        meet_failure(batch, fetch, fault, &why);
    }
}

bool repair_fetch(struct repair_shop *shop, struct fetch *fetches, size_t count,
                  enum priority priority, tide_error *err) {
    const struct repair *repair = shop->repair;
    for (struct fetch *fetch = fetches; fetch < fetches + count; fetch++) {
        fetch->outcome = FETCH_UNTRIED;
        text_fit(fetch->debt.seller_id, sizeof fetch->debt.seller_id, shop->shop->seller_id);
    }
    struct batch batch = {.shop = shop, .fetches = fetches, .priority = priority, .problem = err};
    tide_for_each(repair->run, count, fetcher_width(repair->env), fetch_one, &batch);
    if (!batch.stopped && tide_continue(repair->env, err))
        return true;
    for (struct fetch *fetch = fetches; fetch < fetches + count; fetch++)
        if (fetch->outcome == FETCH_UNTRIED)
            text_fit(fetch->error, sizeof fetch->error, err->text);
    return false;
}
