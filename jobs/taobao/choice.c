#include "jobs/taobao/choice.h"

#include "jobs/taobao/config.h"

static bool check_named_shops(const struct shops *shops, tide_texts seller_ids, tide_error *err) {
    for (size_t i = 0; i < seller_ids.count; i++) {
        const struct shop *shop = shops_find(shops, seller_ids.items[i]);
        if (!shop || !shop->enabled)
            return tide_fail(err, TIDE_FAILED, "sellerId: shop %s %s", seller_ids.items[i],
                             shop ? "is disabled" : "does not exist");
    }
    return true;
}

bool choose_shops(tide_run *run, tide_texts seller_ids, struct shops *shops, tide_error *err) {
    if (!shops_load(run->env, shops, err))
        return false;
    if (!taobao_config_require(run->env, err) || !check_named_shops(shops, seller_ids, err)) {
        tide_give_up(run);
        return false;
    }
    size_t kept = 0;
    for (struct shop *shop = shops->items; shop < shops->items + shops->count; shop++) {
        if (shop->enabled &&
            (seller_ids.count == 0 || taobao_has_text(seller_ids, shop->seller_id)))
            shops->items[kept++] = *shop;
        else
            shop_drop(shop);
    }
    shops->count = kept;
    if (kept == 0)
        tide_log(run, "no shop is enabled");
    return true;
}
