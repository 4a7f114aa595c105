/* bills.h: what a shop's Cainiao warehouse has been told to move. Start with `{0}`. Pure. */
#pragma once

#include <jansson.h>

#include "sandbox/taobao/timeline.h"

enum { BILL_LIMIT = 1000000 }; /* In one shop. */

struct bill {
    json_t *codes; /* An array of order numbers as text, owned; empty for a stock movement. */
    int64_t source, type;
    uint32_t modified_seconds;
};

struct bills {
    struct bill *items; /* A bill's number is its place here. */
    size_t count, capacity;
    struct timeline by_modified;
};

void bills_add(struct bills *bills, struct bill bill); /* Takes over `bill.codes`. */
void bills_drop(struct bills *bills);
