/* naming.h: which job here each of xxl-job's is, and so what its children are called. Pure. */
#pragma once

#include "scheduler/transfer/draft.h"

/* Gives each draft, one for each of the source's jobs, its `name` and `children`. One that has been
 * imported before keeps its name. `stored` maps names to definitions, and `records` to what
 * naming_record made. */
void naming_assign(struct draft *drafts, const struct draft_rules *rules, json_t *stored,
                   json_t *records);

/* A new record, by which the next import knows the job again, with `said` as its member "said". */
json_t *naming_record(const struct draft *draft, json_t *said);
