/* settle.h: the last word on one imported job: its definition over what is stored, and whether it
 * runs. Pure. */
#pragma once

#include "scheduler/transfer/draft.h"
#include "scheduler/transfer/merge.h"
#include "scheduler/transfer/witness.h"

/* Fills `outcome`, with a normal definition, and adds to the draft's notes. `stored` and
 * `said_before` may be NULL, as for merge_definitions. */
bool settle_draft(struct draft *draft, const struct draft_rules *rules, json_t *stored,
                  json_t *said_before, struct witness *witness, struct merge *outcome,
                  tide_error *err);
