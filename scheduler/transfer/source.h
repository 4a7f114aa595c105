/* source.h: the groups and jobs in an xxl-job admin's database, 2.2 to master. Blocking. */
#pragma once

#include "base/cancel.h"
#include "base/field.h"
#include "cron/rewrite.h"

/* Members are named as xxl-job's columns are. No text is NULL: that, and a column which a version
 * lacks, read as "". */
struct source_group {
    int64_t id;
    const char *app_name;
    int64_t address_type;
    const char *address_list, *access_token;
};

struct source_job {
    int64_t id, job_group;
    const char *job_desc, *name; /* Master has the second. */
    const char *add_time, *author, *alarm_email;
    const char *job_cron; /* 2.2 has this in place of the next three. */
    const char *schedule_type, *schedule_conf, *misfire_strategy;
    const char *executor_route_strategy, *executor_block_strategy;
    const char *executor_handler, *executor_param;
    int64_t executor_timeout, executor_fail_retry_count;
    const char *glue_type, *glue_source;
    const char *child_jobid;
    int64_t trigger_status, trigger_next_time;
};

struct source {
    tide_list groups, jobs; /* In order of id. */
    enum quartz quartz;     /* As far as the columns tell. */
};

/* Only reads. The result is for field_free. No error quotes the password. */
struct source *source_load(const char *url, struct cancel *cancel, tide_error *err);

const struct source_group *source_find_group(const struct source *source,
                                             int64_t id);                          /* Or NULL. */
const struct source_job *source_find_job(const struct source *source, int64_t id); /* Or NULL. */
/* When xxl-job would next fire it; not given for one that is stopped. */
tide_time source_next_due(const struct source_job *job);
