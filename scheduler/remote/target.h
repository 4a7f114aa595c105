/* target.h: where a job's run is to go, as it is kept with the run. Pure. */
#pragma once

#include "scheduler/job.h"

struct target {
    const char *executor; /* The group's name. */
    enum route route;
    int64_t job_id;
    bool is_script;
};

char *target_write(const struct job *job);
/* For field_free. It can fail, as after an edit by hand. */
struct target *target_read(const char *text, tide_error *err);
