/* job.h: a job's definition, and the runs that come from it. Pure.
 *
 * A definition is stored as the JSON object that was typed, so that one field table checks it in
 * the file, on the command line and in the API, and so that a change is an overlay. */
#pragma once

#include "base/field.h"
#include "executor/lanes.h"
#include "executor/tidemark.h"
#include "scheduler/schedule.h"

enum misfire { MISFIRE_FIRE_ONCE_NOW, MISFIRE_DO_NOTHING, MISFIRE_FIRE_ALL };

enum route {
    ROUTE_FIRST,
    ROUTE_LAST,
    ROUTE_ROUND,
    ROUTE_RANDOM,
    ROUTE_CONSISTENT_HASH,
    ROUTE_LEAST_FREQUENTLY_USED,
    ROUTE_LEAST_RECENTLY_USED,
    ROUTE_FAILOVER,
    ROUTE_BUSYOVER,
    ROUTE_SHARDING_BROADCAST,
};

/* The one parameter of a job whose executor takes plain text rather than JSON. */
#define JOB_PLAIN_PARAM "executorParams"
/* Added to a job's row id to make its `xxl_id`, which so avoids those of imported jobs. */
enum { JOB_OWN_XXL_IDS = 1000000000 };

struct job_definition {
    const char *name, *handler, *description;
    json_t *params;
    const char *cron;
    int64_t fixed_rate, fixed_delay;
    const char *once_at, *zone;
    bool paused;
    enum block block;
    bool coalesce;
    int64_t queue_limit;
    enum misfire misfire;
    int64_t misfire_after;
    int64_t timeout, retries, retry_delay;
    const char *exclusive, *deadline;
    tide_texts after, children;
    bool sharded;
    const char *executor, *script;
    enum route route;
    int64_t xxl_id;
};
extern const tide_field job_fields[];
extern const char *const misfire_names[];
extern const char *const route_names[];

struct job {
    char *name, *handler;
    char *params; /* JSON. */
    struct schedule schedule;
    bool paused;
    struct lane_rules rules;
    enum misfire misfire;
    int64_t misfire_after_ms;
    int64_t timeout_seconds, retries, retry_delay_seconds;
    char *exclusive;  /* Or NULL. */
    json_t *after;    /* An array of names, or NULL. */
    json_t *children; /* The same. */
    bool has_deadline;
    int deadline_second; /* After midnight. */
    bool is_sharded;
    char *executor; /* The group of xxl-job executors that runs it; NULL for a handler of ours. */
    enum route route;
    bool is_script; /* Then `handler` names one of the file's scripts. */
    int64_t xxl_id;
};

/* Checks all but the handler and its parameters. An error starts with the field's name. */
struct job *job_new(json_t *definition, const struct zone *default_zone, tide_error *err);
void job_free(struct job *job); /* Accepts NULL. */
DEFINE_DROP(job, job_free)

/* A new definition: `definition`, which may be NULL, with `changes`. Null or empty text removes a
 * field, and a schedule replaces one of any other kind. */
json_t *job_definition_changed(json_t *definition, json_t *changes);

/* The same for an override, whose `params` are laid over the job's. `changes` may be NULL. */
json_t *job_definition_overridden(json_t *definition, json_t *changes);

/* Its parameters under `extra`, which may be NULL, checked, as the text to store. */
char *job_accept_params(const struct job *job, const tide_env *env, json_t *extra, tide_error *err);

int64_t job_day_of(const struct job *job, int64_t ms); /* In its zone; 1970-01-01 is 0. */

/* A first attempt, for turn_submit. */
struct run *job_new_run(const struct job *job, const char *params, enum run_trigger trigger,
                        int64_t due_ms);
