#include "scheduler/remote/target.h"

#include <inttypes.h>
#include <string.h>

#include "base/field_parse.h"
#include "base/json.h"

static const tide_field target_fields[] = {
    {TIDE_FIELD(struct target, executor), .required = true},
    {TIDE_FIELD(struct target, route), .choices = route_names},
    {TIDE_FIELD(struct target, job_id)},
    {TIDE_FIELD(struct target, is_script)},
    {0},
};

char *target_write(const struct job *job) {
    json_auto_t *json =
        json_pack("{ss ss sI sb}", "executor", job->executor, "route", route_names[job->route],
                  "job_id", (json_int_t)job->xxl_id, "is_script", job->is_script);
    return json_write(json);
}

bool target_has_job_id(const char *text, int64_t job_id) {
    FREED char *member = mem_format("\"job_id\":%" PRId64 ",", job_id);
    return strstr(text, member) != NULL;
}

struct target *target_read(const char *text, tide_error *err) {
    json_auto_t *json = json_read_typed(text, strlen(text), err);
    struct target *target =
        json ? field_parse((tide_table)TIDE_TABLE(struct target, target_fields), json, NULL, err)
             : NULL;
    if (!target)
        tide_wrap(err, "the run's target");
    return target;
}
