/* draft.h: what one of xxl-job's jobs becomes here, and what its owner should be told. Pure. */
#pragma once

#include "base/zone.h"
#include "executor/tidemark.h"
#include "scheduler/transfer/source.h"

/* What is the same for every job of an import. */
struct draft_rules {
    const tide_env *env;
    const struct source *source;
    enum quartz quartz;
    const struct zone *zone; /* The admin's, or NULL if nobody has said. */
    bool keeps_executors, starts, overwrites;
};

struct draft {
    const struct source_job *job;
    char *group;        /* Its executors' name here, even if it is to run in this program. */
    json_t *definition; /* With no `paused` yet. */
    json_t *notes;      /* {"kind", "note"} */
    bool is_held;       /* Something was lost on the way, so no import starts it. */
};

/* All but its name and its children, which depend on the other jobs. */
struct draft draft_new(const struct draft_rules *rules, const struct source_job *job);
void draft_drop(struct draft *draft);

/* xxl-job's name for it, on one line. The caller frees it. */
char *draft_title(const struct source_job *job);
/* Adds {"kind", "note"} to an array. */
void note_add(json_t *notes, const char *kind, const char *format, ...) TIDE_PRINTF(3);

/* The parts of draft_new. */
void draft_schedule(struct draft *draft, const struct draft_rules *rules);
void draft_work(struct draft *draft, const struct draft_rules *rules);
/* Sets a field to that one of `choices` which is `value`, or else to `fallback`. */
void draft_choose(struct draft *draft, const char *key, const char *const *choices,
                  const char *value, const char *fallback);
