/* job_log_search.h: finds past runs, newest first. Blocking. */
#pragma once

#include "executor/run.h"
#include "sql/db.h"

struct run_filter {
    const char *job;        /* NULL for all. */
    enum run_status status; /* RUN_NEW for all. */
    int64_t before_id;      /* 0 to start at the newest. */
    int64_t limit;
};

/* A new array of runs. */
json_t *job_log_search(struct db *db, const struct run_filter *filter, const struct zone *zone,
                       tide_error *err);
