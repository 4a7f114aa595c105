#include "jobs/taobao/id_list.h"

#include <ctype.h>
#include <string.h>

#include "base/json.h"
#include "base/lookalike.h"
#include "base/mem.h"
#include "base/text.h"
#include "jobs/taobao/id.h"
#include "jobs/taobao/sheet.h"

enum {
    SHOWN_SIZE = 48,
    ZEROS_TO_DOUBT = 2,
    ROUNDED_BY_CHANCE = 200, /* One id in this many, or fewer, may simply end in zeros. */
};

#define EXPORT_AGAIN "export it again, with the column formatted as text"

enum { TID, SELLER };
static const struct sheet_column columns[] = {
    [TID] = {"tid", "tid 主订单编号 主订单号 订单编号 订单号 淘宝订单号 交易编号 交易号 订单id "
                    "tradeid orderid orderno ordernumber tids id"},
    [SELLER] = {"seller_id", "sellerid 卖家id 卖家编号 店铺id 店铺编号 shopid"},
    {0},
};

void id_list_drop(struct id_list *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i].tid);
    free(list->items);
}

static const char *problem_of(const char *tid, const char *seller_id) {
    if (!*tid)
        return "there is no order id";
    if (sheet_is_scientific(tid))
        return "a spreadsheet rounded this id, and its last digits are lost: " EXPORT_AGAIN;
    if (!id_is_sound(tid))
        return "an order id is up to 20 digits, and nothing else";
    return *seller_id && !id_is_sound(seller_id)
               ? "a seller id is up to 20 digits, and nothing else"
               : NULL;
}

/* A spreadsheet keeps as many digits of a number as a double does, and pads them with zeros. */
static bool ends_in_padding(const char *tid) {
    size_t length = strlen(tid);
    return length >= JSON_DIGITS + ZEROS_TO_DOUBT &&
           strspn(tid + JSON_DIGITS, "0") == length - JSON_DIGITS;
}

static void add(struct id_list *list, const char *tid_cell, const char *seller_cell, size_t line) {
    if (list->count == list->capacity) {
        list->capacity = MAX(list->capacity * 2, 16);
        list->items = mem_resize(list->items, list->capacity, sizeof *list->items);
    }
    FREED char *plain_cell = lookalike_replace(tid_cell);
    FREED char *tid = sheet_digits(plain_cell);
    FREED char *seller_id = sheet_digits(seller_cell ? seller_cell : "");
    char shown[SHOWN_SIZE];
    text_fit(shown, sizeof shown, tid);
    struct wanted *wanted = &list->items[list->count++];
    *wanted = (struct wanted){
        .tid = mem_strdup(shown), .line = line, .problem = problem_of(tid, seller_id)};
    if (wanted->problem)
        return;
    text_fit(wanted->seller_id, sizeof wanted->seller_id, seller_id);
    wanted->may_be_rounded = isdigit((unsigned char)*plain_cell) && ends_in_padding(tid);
}

void id_list_add(struct id_list *list, const char *tid, const char *seller_id) {
    add(list, tid, seller_id, 0);
}

struct reading {
    struct id_list *list;
    const struct sheet *sheet;
    size_t first; /* The list's length before the file. */
};

static size_t count_digits(const char *text) {
    size_t digits = 0;
    for (; *text; text++)
        digits += isdigit((unsigned char)*text) != 0;
    return digits;
}

/* Adds each word of the cell that is as long as an order id, or was one. */
static void add_words(struct id_list *list, const char *cell, size_t line) {
    FREED char *plain = lookalike_replace(cell);
    for (char *rest = plain, *word; (word = strsep(&rest, " \t\r\n,;"));) {
        FREED char *unmarked = sheet_unmarked(word);
        if (count_digits(word) >= TID_DIGITS || sheet_is_scientific(unmarked))
            add(list, word, NULL, line);
    }
}

/* With no header to name the column, an id is known by its looks. Rows of words above the first id
 * are taken for titles. */
static void read_bare_row(const struct reading *reading, const struct sheet_row *row) {
    struct id_list *list = reading->list;
    size_t before = list->count;
    for (size_t i = 0; i < json_array_size(row->cells); i++)
        add_words(list, json_string_value(json_array_get(row->cells, i)), row->line);
    const char *first_cell = json_string_value(json_array_get(row->cells, 0));
    FREED char *digits = sheet_digits(first_cell);
    bool is_number = *digits && !digits[strspn(digits, "0123456789 ,.")];
    bool is_title = before == reading->first && !is_number;
    if (list->count == before && !is_title)
        add(list, json_array_size(row->cells) == 1 ? first_cell : "", NULL, row->line);
}

static void read_row(const struct sheet_row *row, void *arg) {
    const struct reading *reading = arg;
    const struct sheet *sheet = reading->sheet;
    if (reading->list->count > ID_LIST_LIMIT)
        return;
    /* Under a header of one column, a second cell would otherwise be dropped unseen. */
    bool is_bare = !sheet->header_line ||
                   (json_array_size(sheet->titles) == 1 && json_array_size(row->cells) > 1);
    if (is_bare)
        read_bare_row(reading, row);
    else
        add(reading->list, sheet_cell(sheet, row, TID), sheet_cell(sheet, row, SELLER), row->line);
}

/* A few true ids end in zeros too. In a long file those are asked for, and the gateway judges. */
static void refuse_rounded(struct wanted *items, size_t count) {
    size_t doubted = 0;
    for (size_t i = 0; i < count; i++)
        doubted += items[i].may_be_rounded;
    for (size_t i = 0; doubted * ROUNDED_BY_CHANCE > count && i < count; i++)
        if (items[i].may_be_rounded)
            items[i].problem = "a spreadsheet seems to have turned its last digits into "
                               "zeros: " EXPORT_AGAIN "; if it is right, put ' before it";
}

bool id_list_read(struct id_list *list, const char *text, tide_error *err) {
    SCOPED(sheet) sheet = {.text = text, .columns = columns};
    struct reading reading = {list, &sheet, list->count};
    if (!sheet_open(&sheet, err) || !sheet_each_row(&sheet, read_row, &reading, err))
        return false;
    if (list->count > ID_LIST_LIMIT)
        return tide_fail(err, TIDE_TOO_LARGE, "has more than %d ids; split it", ID_LIST_LIMIT);
    if (list->count == reading.first)
        return tide_fail(err, TIDE_INVALID,
                         "has no order ids; put one on each line, or in a column headed tid");
    refuse_rounded(list->items + reading.first, list->count - reading.first);
    return true;
}
