/* backfill.h: queues one run for each due time of a past range. An operation. */
#pragma once

#include "executor/tidemark.h"

struct backfill {
    const char *name;
    tide_time from, to;
    json_t *params;
    bool dry_run;
};
extern const tide_field backfill_fields[];

json_t *backfill_job(const tide_env *env, const void *input, tide_error *err);
