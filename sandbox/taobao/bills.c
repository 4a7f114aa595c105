#include "sandbox/taobao/bills.h"

#include "sandbox/grow.h"

void bills_add(struct bills *bills, struct bill bill) {
    timeline_add(&bills->by_modified, bill.modified_seconds, (uint32_t)bills->count);
    APPEND(bills, bill);
}

void bills_drop(struct bills *bills) {
    for (size_t i = 0; i < bills->count; i++)
        json_decref(bills->items[i].codes);
    free(bills->items);
    timeline_drop(&bills->by_modified);
}
