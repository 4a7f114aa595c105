/* order_check.h: the operations that show the verdicts and excuse an order. Any thread. */
#pragma once

#include "executor/tidemark.h"

#define CHECK_COLUMNS                                                                      \
    "days: day seller_id name verdict api_count increment_count full_count missing stale " \
    "parked waived checked_at note"

struct check_input {
    const char *day, *to, *seller;
};
extern const tide_field check_fields[];
json_t *orders_check(const tide_env *env, const void *input, tide_error *err);

struct waive_input {
    const char *tid, *reason;
};
extern const tide_field waive_fields[];
json_t *orders_waive(const tide_env *env, const void *input, tide_error *err);
