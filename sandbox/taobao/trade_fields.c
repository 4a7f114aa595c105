#include "sandbox/taobao/trade_fields.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "sandbox/taobao/beijing.h"

enum shape { AS_TEXT, AS_NUMBER, AS_ID, AS_ID_TEXT, AS_YUAN, AS_TIME };

enum {
    NOT_IN_LISTS = 1 << 0,
    NOT_IN_THIN_LISTS = 1 << 1,
    NOT_ON_SALE_DAYS = 1 << 2,
    LONE_ITEM = 1 << 3, /* The trade repeats it from its item, if it has only one. */
    OF_RECEIVER = 1 << 4,
};

struct row {
    const char *name;
    size_t offset;
    enum shape shape;
    unsigned traits;
};

#define TRADE(member) #member, offsetof(struct trade, member)
#define ITEM(member) #member, offsetof(struct item, member)

static const struct row trade_rows[] = {
    {TRADE(tid), AS_ID, 0},
    {"tid_str", offsetof(struct trade, tid), AS_ID_TEXT, NOT_IN_LISTS},
    {TRADE(type), AS_TEXT, 0},
    {TRADE(status), AS_TEXT, 0},
    {TRADE(step_trade_status), AS_TEXT, 0},
    {TRADE(created), AS_TIME, 0},
    {TRADE(modified), AS_TIME, 0},
    {TRADE(pay_time), AS_TIME, NOT_IN_THIN_LISTS},
    {TRADE(consign_time), AS_TIME, NOT_IN_THIN_LISTS},
    {TRADE(end_time), AS_TIME, 0},
    {TRADE(payment), AS_YUAN, NOT_IN_THIN_LISTS},
    {TRADE(total_fee), AS_YUAN, NOT_IN_THIN_LISTS},
    {TRADE(post_fee), AS_YUAN, NOT_IN_THIN_LISTS},
    {TRADE(discount_fee), AS_YUAN, NOT_IN_THIN_LISTS},
    {TRADE(commission_fee), AS_YUAN, NOT_ON_SALE_DAYS},
    {TRADE(coupon_fee), AS_NUMBER, NOT_IN_THIN_LISTS},
    {TRADE(title), AS_TEXT, 0},
    {TRADE(seller_nick), AS_TEXT, 0},
    {TRADE(seller_memo), AS_TEXT, NOT_IN_LISTS},
    {TRADE(buyer_nick), AS_TEXT, 0},
    {TRADE(buyer_message), AS_TEXT, NOT_IN_LISTS},
    {TRADE(receiver_name), AS_TEXT, NOT_IN_THIN_LISTS},
    {TRADE(receiver_state), AS_TEXT, NOT_IN_THIN_LISTS},
    {TRADE(receiver_address), AS_TEXT, NOT_IN_THIN_LISTS},
    {TRADE(receiver_mobile), AS_TEXT, NOT_IN_THIN_LISTS},
    {TRADE(oaid), AS_TEXT, NOT_IN_THIN_LISTS | OF_RECEIVER},
    {"num_iid", offsetof(struct trade, items[0].num_iid), AS_NUMBER, LONE_ITEM},
    {"num", offsetof(struct trade, items[0].num), AS_NUMBER, LONE_ITEM},
    {"price", offsetof(struct trade, items[0].price), AS_YUAN, LONE_ITEM | NOT_IN_THIN_LISTS},
    {0},
};

static const struct row item_rows[] = {
    {ITEM(oid), AS_ID, 0},
    {"oid_str", offsetof(struct item, oid), AS_ID_TEXT, NOT_IN_LISTS},
    {ITEM(num_iid), AS_NUMBER, 0},
    {ITEM(title), AS_TEXT, 0},
    {ITEM(sku_properties_name), AS_TEXT, 0},
    {ITEM(num), AS_NUMBER, 0},
    {ITEM(price), AS_YUAN, 0},
    {ITEM(total_fee), AS_YUAN, 0},
    {ITEM(discount_fee), AS_YUAN, 0},
    {ITEM(payment), AS_YUAN, 0},
    {ITEM(status), AS_TEXT, 0},
    {ITEM(refund_status), AS_TEXT, 0},
    {ITEM(refund_id), AS_ID, NOT_ON_SALE_DAYS},
    {ITEM(end_time), AS_TIME, 0},
    {0},
};

/* `oaid` comes when all of these are asked for, and not by its own name. */
static const char *const oaid_sources[] = {"receiver_name", "receiver_address", "receiver_mobile",
                                           "receiver_phone", "created"};

/* The rows called `name`, or all for NULL, that have none of the `unwanted` traits. */
static uint64_t rows_named(const struct row *rows, const char *name, unsigned unwanted) {
    uint64_t set = 0;
    for (size_t i = 0; rows[i].name; i++)
        if ((!name || strcmp(rows[i].name, name) == 0) && !(rows[i].traits & unwanted))
            set |= UINT64_C(1) << i;
    return set;
}

struct selection trade_fields_select(const char *fields, bool is_list,
                                     const struct switches *switches) {
    bool is_thin_list = is_list && switches->thin_lists;
    unsigned unwanted = (is_list ? NOT_IN_LISTS : 0) | (is_thin_list ? NOT_IN_THIN_LISTS : 0) |
                        (switches->thin_lists ? NOT_ON_SALE_DAYS : 0);
    struct selection selection = {.ids_as_text = switches->ids_as_text};
    unsigned sources = 0;
    FREED char *names = mem_strdup(fields);
    for (char *rest = names, *name; (name = strtok_r(rest, ", ", &rest));) {
        if (text_equal(name, "orders"))
            selection.of_items |= rows_named(item_rows, NULL, unwanted);
        else if (text_starts_with(name, "orders."))
            selection.of_items |= rows_named(item_rows, name + strlen("orders."), unwanted);
        else
            selection.of_trade |= rows_named(trade_rows, name, unwanted | OF_RECEIVER);
        for (size_t i = 0; i < COUNT_OF(oaid_sources); i++)
            sources |= (unsigned)text_equal(name, oaid_sources[i]) << i;
    }
    if (sources == (1U << COUNT_OF(oaid_sources)) - 1)
        selection.of_trade |= rows_named(trade_rows, "oaid", unwanted);
    if (is_thin_list)
        selection.of_items = 0;
    return selection;
}

static void write_id(struct writer *writer, const char *name, int64_t id, bool as_text) {
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRId64, id);
    (as_text ? writer_text : writer_literal)(writer, name, digits);
}

static void write_row(struct writer *writer, const struct row *row, const void *record,
                      bool ids_as_text) {
    const void *member = (const char *)record + row->offset;
    if (row->shape == AS_TEXT) {
        if (*(const char *const *)member)
            writer_text(writer, row->name, *(const char *const *)member);
        return;
    }
    int64_t value = *(const int64_t *)member;
    if (row->shape == AS_NUMBER)
        writer_number(writer, row->name, value);
    else if (row->shape == AS_YUAN)
        writer_text(writer, row->name, yuan_of(value).text);
    else if (value && row->shape == AS_TIME)
        writer_text(writer, row->name, beijing_text(value * SECOND_MS).text);
    else if (value)
        write_id(writer, row->name, value, ids_as_text || row->shape == AS_ID_TEXT);
}

/* What a flawed trade has in place of the row's value, or NULL. */
static const char *unreadable_value(const struct trade *trade, const struct row *row) {
    if (trade->flaw == FLAW_BAD_DATE && text_equal(row->name, "created"))
        return "0000-00-00 00:00:00";
    if (trade->flaw == FLAW_BAD_PAYMENT && text_equal(row->name, "payment"))
        return "面议";
    return NULL;
}

static void write_items(struct writer *writer, const struct trade *trade,
                        const struct selection *selection) {
    writer_open_list(writer, "orders", "order");
    for (size_t item = 0; item < trade->item_count; item++) {
        writer_open_item(writer, "order");
        for (size_t i = 0; item_rows[i].name; i++)
            if (selection->of_items >> i & 1)
                write_row(writer, &item_rows[i], &trade->items[item], selection->ids_as_text);
        writer_close(writer, "order");
    }
    writer_close_list(writer, "orders");
}

void trade_fields_write(struct writer *writer, const struct trade *trade,
                        const struct selection *selection) {
    for (size_t i = 0; trade_rows[i].name; i++) {
        const struct row *row = &trade_rows[i];
        if (!(selection->of_trade >> i & 1) || (row->traits & LONE_ITEM && trade->item_count > 1))
            continue;
        const char *unreadable = unreadable_value(trade, row);
        if (unreadable)
            writer_text(writer, row->name, unreadable);
        else
            write_row(writer, row, trade, selection->ids_as_text);
    }
    if (selection->of_items)
        write_items(writer, trade, selection);
}
