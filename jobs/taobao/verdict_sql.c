#include "base/json.h"
#include "executor/data.h"
#include "jobs/taobao/beijing.h"
#include "jobs/taobao/order_sql.h"

#define VERDICT_COLUMNS                                                                        \
    "day, seller_id, verdict, error, api_count, increment_count, full_count, missing, stale, " \
    "parked, waived, checked_at"

struct bill_batch {
    const char *seller_id;
    const struct bill *bills;
    size_t count;
};

static bool write_billed_order(struct db *db, const char *seller_id, const char *tid,
                               int64_t billed_ms, tide_error *err) {
    struct db_value billed = db_seconds(billed_ms);
    int64_t known = db_exec(db,
                            "UPDATE taobao_billed_order SET billed_at ="
                            " CASE WHEN billed_at > ? THEN ? ELSE billed_at END WHERE tid = ?",
                            DB_ARGS(billed, billed, db_text(tid)), err);
    return known > 0 ||
           (known == 0 && db_insert_rows(db, "taobao_billed_order", "tid, seller_id, billed_at",
                                         DB_ARGS(db_text(tid), db_text(seller_id), billed), err));
}

static bool write_bill(struct db *db, const char *seller_id, const struct bill *bill,
                       tide_error *err) {
    struct db_value seller = db_text(seller_id);
    struct db_value code = db_text(bill->order_code);
    SCOPED(db_rows) *held = db_query(db,
                                     "SELECT modified FROM taobao_wlb_wms_cainiao_bill"
                                     " WHERE seller_id = ? AND order_code = ? {for_update}",
                                     DB_ARGS(seller, code), err);
    if (!held)
        return false;
    bool exists = db_next(held);
    if (exists && db_get_ms(held, 0) > bill->modified_ms)
        return true;
    FREED char *text = json_write(bill->content);
    const char *sql = exists ? "UPDATE taobao_wlb_wms_cainiao_bill SET modified = ?, bill = ?"
                               " WHERE seller_id = ? AND order_code = ?"
                             : "INSERT INTO taobao_wlb_wms_cainiao_bill"
                               " (modified, bill, seller_id, order_code) VALUES (?, ?, ?, ?)";
    return db_exec(db, sql, DB_ARGS(db_seconds(bill->modified_ms), db_text(text), seller, code),
                   err) >= 0;
}

static bool write_bills(struct db *db, void *arg, tide_error *err) {
    const struct bill_batch *batch = arg;
    for (const struct bill *bill = batch->bills; bill < batch->bills + batch->count; bill++) {
        if (!write_bill(db, batch->seller_id, bill, err))
            return false;
        for (size_t i = 0; i < bill->tids.count; i++)
            if (!write_billed_order(db, batch->seller_id, bill->tids.items[i], bill->modified_ms,
                                    err))
                return false;
    }
    return true;
}

static bool put_bills(struct order_store *store, const char *seller_id, const struct bill *bills,
                      size_t count, tide_error *err) {
    struct bill_batch batch = {seller_id, bills, count};
    return count == 0 || data_transact(sql_store_env(store), write_bills, &batch, err);
}

static bool waive(struct order_store *store, const char *tid, const char *reason, tide_error *err) {
    const tide_env *env = sql_store_env(store);
    return data_exec(env, "REPLACE INTO tradesold_waiver (tid, reason, waived_at) VALUES (?, ?, ?)",
                     DB_ARGS(db_text(tid), db_text(reason), db_seconds(tide_now_ms(env))),
                     err) >= 0;
}

static bool put_verdict(struct order_store *store, const struct verdict *verdict, tide_error *err) {
    const tide_env *env = sql_store_env(store);
    struct time_text day = beijing_date(verdict->day_ms);
    FREED char *gaps = json_write(verdict->gaps);
    return data_exec(env,
                     "REPLACE INTO order_day (" VERDICT_COLUMNS ", gaps)"
                     " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                     DB_ARGS(db_text(day.text), db_text(verdict->seller_id), db_text(verdict->word),
                             db_text(verdict->error), db_int(verdict->api_count),
                             db_int(verdict->counts.increment), db_int(verdict->counts.full),
                             db_int(verdict->missing), db_int(verdict->stale),
                             db_int(verdict->parked), db_int(verdict->waived),
                             db_seconds(tide_now_ms(env)), db_text(gaps)),
                     err) >= 0;
}

static json_t *describe_verdict(const struct db_rows *row) {
    static const char *const texts[] = {"day", "seller_id", "verdict", "error"};
    static const char *const numbers[] = {"api_count", "increment_count", "full_count", "missing",
                                          "stale",     "parked",          "waived"};
    json_t *verdict = json_object();
    int column = 0;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        json_put(verdict, texts[i], json_text(db_get_text(row, column++)));
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        json_put(verdict, numbers[i], json_integer(db_get_int(row, column++)));
    json_put(verdict, "checked_at", beijing_json(db_get_ms(row, column++)));
    json_t *gaps = db_is_null(row, column) ? NULL : json_loads(db_get_text(row, column), 0, NULL);
    if (gaps)
        json_put(verdict, "gaps", gaps);
    return verdict;
}

static json_t *find_verdicts(struct order_store *store, struct verdict_query query,
                             tide_error *err) {
    struct time_text from = beijing_date(query.days.from_ms);
    struct time_text to = beijing_date(query.days.to_ms);
    SCOPED(db_rows) *rows =
        data_query(sql_store_env(store),
                   "SELECT " VERDICT_COLUMNS ", CASE WHEN ? = 1 THEN gaps END FROM order_day"
                   " WHERE day >= ? AND day < ? AND (? IS NULL OR seller_id = ?)"
                   " ORDER BY day, LENGTH(seller_id), seller_id",
                   DB_ARGS(db_int(query.with_gaps), db_text(from.text), db_text(to.text),
                           db_text(query.seller_id), db_text(query.seller_id)),
                   err);
    if (!rows)
        return NULL;
    json_t *verdicts = json_array();
    while (db_next(rows))
        json_push(verdicts, describe_verdict(rows));
    return verdicts;
}

void verdict_sql_install(struct order_store *store) {
    store->put_bills = put_bills;
    store->waive = waive;
    store->put_verdict = put_verdict;
    store->verdicts = find_verdicts;
}
