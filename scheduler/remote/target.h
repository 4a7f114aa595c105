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
/* Without parsing, since every send asks it of every run on that executor. */
bool target_has_job_id(const char *text, int64_t job_id);
/* For field_free. It can fail, as after an edit by hand. */
struct target *target_read(const char *text, tide_error *err);
