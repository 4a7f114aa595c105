#include <fnmatch.h>
#include <string.h>

#include "base/json.h"
#include "base/secret.h"
#include "base/text.h"
#include "jobs/taobao/pull.h"

static bool refuses_types(const struct fault *fault) {
    return fault->kind == FAULT_REFUSED && fnmatch("*:type*", fault->sub_code, 0) == 0;
}

/* Asks for each of `types` alone, and sorts it into `accepted` or `refused`. */
static bool sort_types(struct visit *visit, char *types, struct list_query query,
                       struct buf *accepted, struct buf *refused, tide_error *err) {
    query = (struct list_query){query.end_ms - SECOND_MS, query.end_ms, 1, 1, false};
    for (const char *type; (type = strsep(&types, ","));) {
        SCOPED(list_page) page = {0};
        bool works = client_list(&visit->client, (struct list_filter){type, NULL}, &query, &page,
                                 &visit->list_fault, err);
        if (!works && !refuses_types(&visit->list_fault))
            return false;
        taobao_join(works ? accepted : refused, (tide_texts){1, &type});
    }
    return true;
}

static char *copy_types(struct pull *pull) {
    LOCKED(&pull->mutex);
    return mem_strdup(pull->types);
}

/* The gateway may refuse a whole query for one type that it does not know, and does not say which.
 * Leaving that one out loses nothing: there is no way to list it. */
static bool drop_refused_types(struct visit *visit, const char *types,
                               const struct list_query *query, tide_error *err) {
    struct pull *pull = visit->pull;
    FREED char *scratch = mem_strdup(types);
    SCOPED(buf) accepted = {0};
    SCOPED(buf) refused = {0};
    if (!sort_types(visit, scratch, *query, &accepted, &refused, err))
        return false;
    if (accepted.length == 0 || refused.length == 0)
        return tide_fail(err, TIDE_FAILED, "the gateway refuses the list of taobao.trade_types");
    FREED char *text = mem_format("the gateway refuses the trade types %s: take them out of "
                                  "taobao.trade_types, or every run pays to find them again",
                                  buf_text(&refused));
    tide_log(pull->run, "%s", text);
    notice_raise(pull->env, NOTICE_REFUSED_TYPES, taobao_config(pull->env)->app_key, text);
    LOCKED(&pull->mutex);
    mem_replace(&pull->types, buf_text(&accepted));
    return true;
}

static bool list_with(struct visit *visit, const char *types, const struct list_query *query,
                      struct list_page *page, tide_error *err) {
    return client_list(&visit->client, (struct list_filter){types, visit->ext_type}, query, page,
                       &visit->list_fault, err);
}

static bool list_page(void *arg, const struct list_query *query, struct list_page *page,
                      tide_error *err) {
    struct visit *visit = arg;
    FREED char *types = copy_types(visit->pull);
    if (list_with(visit, types, query, page, err))
        return true;
    if (!refuses_types(&visit->list_fault) || !drop_refused_types(visit, types, query, err))
        return false;
    FREED char *fewer_types = copy_types(visit->pull);
    return list_with(visit, fewer_types, query, page, err);
}

/* If it has an id, fullinfo will be asked for it later, and may well give it in better shape. */
static bool park_listed(struct visit *visit, const struct order *order, const char *why,
                        tide_error *err) {
    struct debt debt = {
        .created_ms = order->created_ms == NEVER_MS ? 0 : order->created_ms,
        .modified_ms = order->modified_ms == NEVER_MS ? 0 : order->modified_ms,
    };
    memcpy(debt.tid, order->tid, sizeof debt.tid);
    text_fit(debt.seller_id, sizeof debt.seller_id, visit->shop->seller_id);
    FREED char *text = json_dumps(order->trade, JSON_COMPACT | JSON_ENCODE_ANY);
    mem_require(text);
    FREED char *raw = secret_safe_copy(text, TRADE_LIMIT);
    FREED char *error = mem_format("the listed order cannot be stored: %s", why);
    return visit_park(visit, &debt, error, raw, err);
}

static bool store_orders(struct visit *visit, const struct order *orders, size_t count,
                         tide_error *err) {
    struct order_store *store = visit->pull->store;
    int64_t owing = store->put_listed(store, visit->shop->seller_id, orders, count, err);
    if (owing < 0)
        return false;
    visit->stored += (int64_t)count;
    visit->pull->debts_seen += owing;
    return true;
}

/* The store has refused a batch: finds the orders to blame. */
static bool store_one_by_one(struct visit *visit, const struct order *orders, size_t count,
                             tide_error *err) {
    for (size_t i = 0; i < count; i++)
        if (!store_orders(visit, &orders[i], 1, err) &&
            (err->code != TIDE_FAILED || !park_listed(visit, &orders[i], err->text, err)))
            return false;
    return true;
}

static bool keep_orders(void *arg, const struct order *orders, size_t count, tide_error *err) {
    struct visit *visit = arg;
    struct order sound[FULL_PAGE];
    size_t sound_count = 0;
    visit->listed += (int64_t)count;
    visit->list_fault = (struct fault){.kind = FAULT_LOCAL};
    for (size_t i = 0; i < count; i++) {
        if (!orders[i].problem)
            sound[sound_count++] = orders[i];
        else if (!park_listed(visit, &orders[i], orders[i].problem, err))
            return false;
    }
    return store_orders(visit, sound, sound_count, err) ||
           (err->code == TIDE_FAILED && store_one_by_one(visit, sound, sound_count, err));
}

bool visit_read_slice(struct visit *visit, struct span slice, tide_error *err) {
    visit->reader.list = list_page;
    visit->reader.keep = keep_orders;
    visit->reader.arg = visit;
    tide_texts ext_types = taobao_config(visit->pull->env)->ext_types;
    for (size_t i = 0; i <= ext_types.count; i++) {
        visit->ext_type = i == 0 ? NULL : ext_types.items[i - 1];
        if (!slice_read(&visit->reader, slice, err))
            return false;
    }
    return true;
}
