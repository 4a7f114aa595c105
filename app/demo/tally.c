#include "app/demo/tally.h"

#include "base/json.h"
#include "base/text.h"
#include "jobs/taobao/beijing.h"

struct tally {
    int64_t missing, wrong;
};

static bool is_as_told(const struct db_rows *row, const json_t *order) {
    return text_equal(db_get_text(row, 1), json_get_text(order, "status")) &&
           text_equal(db_get_text(row, 2), json_get_text(order, "payment")) &&
           text_equal(beijing_text(db_get_ms(row, 3)).text, json_get_text(order, "created")) &&
           text_equal(beijing_text(db_get_ms(row, 4)).text, json_get_text(order, "modified"));
}

/* Returns the rows that the table has for the shop, or -1. `truth` has the orders by tid. */
static int64_t compare(struct db *db, const char *table, const char *seller_id, json_t *truth,
                       struct tally *tally, tide_error *err) {
    FREED char *sql = mem_format(
        "SELECT tid, status, payment, created, modified FROM %s WHERE seller_id = ?", table);
    SCOPED(db_rows) *rows = db_query(db, sql, DB_ARGS(db_text(seller_id)), err);
    if (!rows)
        return -1;
    tally->missing += (int64_t)json_object_size(truth);
    while (db_next(rows)) {
        const json_t *order = json_object_get(truth, db_get_text(rows, 0));
        tally->missing -= order != NULL;
        tally->wrong += !is_as_told(rows, order);
    }
    return (int64_t)db_rows_count(rows);
}

static json_t *read_truth(const struct stage *stage, const char *seller_id, tide_error *err) {
    FREED char *path = mem_format("/sandbox/truth?seller_id=%s", seller_id);
    json_auto_t *reply = stage_ask(stage, &stage->sandbox, path, NULL, err);
    json_t *by_tid = reply ? json_object() : NULL;
    size_t index = 0;
    json_t *order = NULL;
    json_array_foreach (json_object_get(reply, "orders"), index, order)
        json_put(by_tid, json_get_text(order, "tid"), json_incref(order));
    return by_tid;
}

static json_t *tally_shop(const struct stage *stage, struct db *db, const json_t *shop,
                          tide_error *err) {
    const char *seller_id = json_get_text(shop, "seller_id");
    json_auto_t *truth = read_truth(stage, seller_id, err);
    struct tally tally = {0};
    int64_t listed = 0;
    int64_t full = 0;
    if (!truth ||
        (listed = compare(db, "tradesold_taobao_increment", seller_id, truth, &tally, err)) < 0 ||
        (full = compare(db, "tradesold_taobao", seller_id, truth, &tally, err)) < 0)
        return NULL;
    return json_pack("{ss so sI sI sI sI sI}", "seller_id", seller_id, "name",
                     json_text(json_get_text(shop, "name")), "truth",
                     (json_int_t)json_object_size(truth), "increment", (json_int_t)listed, "full",
                     (json_int_t)full, "missing", (json_int_t)tally.missing, "wrong",
                     (json_int_t)tally.wrong);
}

json_t *tally_shops(const struct stage *stage, json_t *shops, tide_error *err) {
    SCOPED(db) *db = db_acquire(stage->data, NULL, err);
    if (!db)
        return NULL;
    json_auto_t *tallies = json_array();
    for (size_t i = 0; i < json_array_size(shops); i++) {
        json_t *tally = tally_shop(stage, db, json_array_get(shops, i), err);
        if (!tally)
            return NULL;
        json_push(tallies, tally);
    }
    return json_incref(tallies);
}
