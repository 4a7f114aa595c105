/* draft_schedule.c: when an imported job fires. */
#include "base/field_parse.h"
#include "base/json.h"
#include "base/text.h"
#include "scheduler/job.h"
#include "scheduler/transfer/draft.h"

/* The job is kept, so that it can be given a schedule and still be triggered. */
static void lose_schedule(struct draft *draft, const char *schedule, const char *why) {
    draft->is_held = true;
    note_add(draft->notes, "no equivalent", "It has no schedule here, in place of `%.200s`: %s",
             schedule, why);
}

static void note_rewrite(struct draft *draft, const char *written, const char *rewritten) {
    FREED char *meant = cron_correction(written);
    FREED char *doubt = meant && !text_equal(meant, rewritten)
                            ? mem_format(" Its author may have meant `%s`.", meant)
                            : mem_strdup("");
    note_add(draft->notes, "cron rewritten", "`%s` is now `%s`, which is how xxl-job read it.%s",
             written, rewritten, doubt);
}

static void set_cron(struct draft *draft, const struct draft_rules *rules, const char *expression) {
    FREED char *written = text_trimmed(expression);
    json_auto_t *faults = json_array();
    tide_error why;
    FREED char *rewritten = cron_rewrite(expression, rules->quartz, faults, &why);
    if (!rewritten) {
        tide_wrap(&why, "xxl-job could not fire that either");
        lose_schedule(draft, written, why.text);
        return;
    }
    json_put(draft->definition, "cron", json_text(rewritten));
    if (!text_equal(written, rewritten))
        note_rewrite(draft, written, rewritten);
    for (size_t i = 0; i < json_array_size(faults); i++)
        note_add(draft->notes, "schedule", "%s", json_string_value(json_array_get(faults, i)));
}

static void set_rate(struct draft *draft, const char *seconds) {
    FREED char *number = text_trimmed(seconds);
    int64_t rate = 0;
    if (text_to_int(number, &rate) && rate > 0 && rate <= field_find(job_fields, "fixed_rate")->max)
        json_put(draft->definition, "fixed_rate", json_integer(rate));
    else
        lose_schedule(draft, seconds, "a fixed rate is from 1 second to a year.");
}

void draft_schedule(struct draft *draft, const struct draft_rules *rules) {
    const struct source_job *job = draft->job;
    if (!*job->schedule_type)
        set_cron(draft, rules, job->job_cron);
    else if (text_equal(job->schedule_type, "CRON"))
        set_cron(draft, rules, job->schedule_conf);
    else if (text_equal(job->schedule_type, "FIX_RATE"))
        set_rate(draft, job->schedule_conf);
    else if (!text_equal(job->schedule_type, "NONE"))
        lose_schedule(draft, job->schedule_type, "that is no kind of schedule that xxl-job has.");
    if (rules->zone)
        json_put(draft->definition, "zone", json_text(zone_name(rules->zone)));
}
