#include "scheduler/transfer/draft.h"

#include <inttypes.h>
#include <string.h>

#include "base/field_parse.h"
#include "base/json.h"
#include "base/text.h"
#include "scheduler/job.h"
#include "scheduler/transfer/groups.h"

void note_add(json_t *notes, const char *kind, const char *format, ...) {
    SCOPED(buf) text = {0};
    va_list args;
    va_start(args, format);
    buf_vprintf(&text, format, args);
    va_end(args);
    json_push(notes, json_pack("{ss so}", "kind", kind, "note", json_text(buf_text(&text))));
}

char *draft_title(const struct source_job *job) {
    FREED char *title = mem_strdup(*job->name ? job->name : job->job_desc);
    for (char *byte = title; *byte; byte++)
        if ((unsigned char)*byte < ' ' || *byte == 0x7F)
            *byte = ' ';
    return text_trimmed(title);
}

void draft_choose(struct draft *draft, const char *key, const char *const *choices,
                  const char *value, const char *fallback) {
    while (*choices && !text_equal(*choices, value))
        choices++;
    if (!*choices && *value)
        note_add(draft->notes, "no equivalent",
                 "The %s strategy \"%.50s\" is unknown; it is now %s.", key, value, fallback);
    json_put(draft->definition, key, json_text(*choices ? *choices : fallback));
}

/* To xxl-job, as to us, nothing above zero means none. */
static void set_amount(struct draft *draft, const char *key, int64_t amount) {
    int64_t most = field_find(job_fields, key)->max;
    if (amount > most)
        note_add(draft->notes, "no equivalent",
                 "`%s` was %" PRId64 ", and is now the most, %" PRId64 ".", key, amount, most);
    json_put(draft->definition, key, json_integer(MAX(0, MIN(amount, most))));
}

static void describe(struct draft *draft) {
    const struct source_job *job = draft->job;
    FREED char *title = draft_title(job);
    FREED char *whole = *job->author ? mem_format("%s (%s)", title, job->author) : TAKE(title);
    size_t size = (size_t)field_find(job_fields, "description")->max + 1;
    FREED char *description = mem_alloc(size);
    text_fit(description, size, whole);
    json_put(draft->definition, "description", json_text(description));
}

struct draft draft_new(const struct draft_rules *rules, const struct source_job *job) {
    struct draft draft = {
        .job = job,
        .group = groups_name(rules->source, job->job_group),
        .definition = json_object(),
        .notes = json_array(),
    };
    describe(&draft);
    draft_work(&draft, rules);
    draft_schedule(&draft, rules);
    draft_choose(&draft, "block", block_names, job->executor_block_strategy,
                 block_names[BLOCK_SERIAL]);
    draft_choose(&draft, "misfire", misfire_names, job->misfire_strategy,
                 misfire_names[MISFIRE_DO_NOTHING]);
    set_amount(&draft, "timeout", job->executor_timeout);
    set_amount(&draft, "retries", job->executor_fail_retry_count);
    if (job->id > 0 && job->id < JOB_OWN_XXL_IDS)
        json_put(draft.definition, "xxl_id", json_integer(job->id));
    else
        note_add(draft.notes, "no equivalent",
                 "Its id is out of range: executors will see another.");
    if (*job->alarm_email)
        note_add(draft.notes, "no equivalent",
                 "Its alarms went to %.255s. Here they go to the file's `alarms` channels.",
                 job->alarm_email);
    return draft;
}

void draft_drop(struct draft *draft) {
    free(draft->group);
    json_decref(draft->definition);
    json_decref(draft->notes);
}
