/* tally.h: compares both order tables with the sandbox's ground truth, order by order. */
#pragma once

#include "app/demo/stage.h"

/* A new array with a member for each of `shops`: {"seller_id", "name", "truth", "increment",
 * "full", "missing", "wrong"}. The last two count an order once for each table that lacks it or
 * differs. */
json_t *tally_shops(const struct stage *stage, json_t *shops, tide_error *err);
