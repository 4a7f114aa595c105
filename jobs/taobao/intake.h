/* intake.h: takes one shop's listed orders into the store, and parks those that give trouble. */
#pragma once

#include "jobs/taobao/order_store.h"

enum { ERROR_LIMIT = 1000 }; /* Bytes of an error that is stored. */

struct intake {
    tide_run *run;
    struct order_store *store;
    const char *seller_id;
    int64_t stored;
};

/* Takes at most a page, from one thread at a time. Returns how many now owe a call, or -1. */
int64_t intake_store(struct intake *intake, const struct order *orders, size_t count,
                     tide_error *err);
/* Any thread. `raw` is the listed text, or NULL if it is fullinfo that failed; in that case an
 * order that owes no call is left as it is. */
bool park_order(const struct intake *intake, const struct debt *debt, const char *why,
                const char *raw, tide_error *err);
