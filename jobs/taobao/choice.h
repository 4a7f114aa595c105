/* choice.h: which shops a run is for. Any thread. */
#pragma once

#include "jobs/taobao/shop_store.h"

/* Loads those of `seller_ids` or, with none, every enabled shop. If Taobao is not configured, or a
 * shop that is named is unknown or disabled, it fails and gives the run up. */
bool choose_shops(tide_run *run, tide_texts seller_ids, struct shops *shops, tide_error *err);
