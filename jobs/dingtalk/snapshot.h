/* snapshot.h: the stages that make a batch's snapshot, and reading one back. See work.h. */
#pragma once

#include "jobs/dingtalk/work.h"

/* Whether the batch has a complete snapshot that was divided by today's mapping. */
bool snapshot_is_usable(const struct work *work, bool *usable, tide_error *err);
bool snapshot_fetch(struct work *work, tide_error *err);
bool snapshot_store(struct work *work, tide_error *err);

/* Visits a sheet's data rows and frame rows together, in order, each as its raw JSON. */
bool snapshot_walk(const tide_env *env, int64_t batch_id, const char *sheet, row_visitor *visit,
                   void *arg, tide_error *err);
/* The JSON of such a row. */
json_t *snapshot_parse_row(int64_t number, const char *text, tide_error *err);
