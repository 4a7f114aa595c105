#include "scheduler/transfer/merge.h"

#include "base/buf.h"
#include "base/json.h"
#include "base/text.h"
#include "scheduler/transfer/definition.h"
#include "scheduler/transfer/draft.h"

/* The fields of one line make sense only together, so they are kept or taken together. */
static const char *const units[] = {
    "name",
    "description",
    "handler script params executor route sharded",
    "cron fixed_rate fixed_delay once_at",
    "zone",
    "block",
    "misfire",
    "timeout",
    "retries",
    "children",
    "xxl_id",
};

/* Adds the unit's fields on which the two differ to a list, and returns whether there are any. */
static bool list_differences(const json_t *a, const json_t *b, const char *unit, struct buf *list) {
    size_t length = list->length;
    for (char *key; (key = text_next_word(&unit)); free(key))
        if (!definitions_agree(a, b, key))
            buf_printf(list, "%s`%s`", list->length ? ", " : "", key);
    return list->length > length;
}

static void take(struct merge *merge, const json_t *theirs, const char *unit) {
    for (char *key; (key = text_next_word(&unit)); free(key)) {
        definition_copy(merge->definition, theirs, key);
        definition_copy(merge->said, theirs, key);
    }
}

struct merge merge_definitions(json_t *stored, json_t *said_before, json_t *theirs, bool overwrites,
                               json_t *notes) {
    struct merge merge = {json_overlaid(stored, NULL),
                          json_overlaid(said_before ? said_before : theirs, NULL)};
    SCOPED(buf) kept = {0};
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        SCOPED(buf) edited = {0};
        bool is_edited =
            stored && !overwrites && list_differences(stored, merge.said, units[i], &edited);
        if (!is_edited || !list_differences(stored, theirs, units[i], &kept))
            take(&merge, theirs, units[i]);
    }
    if (kept.length)
        note_add(notes, "edit kept",
                 "It was edited here, and keeps its own %s. --overwrite takes xxl-job's.",
                 kept.data);
    return merge;
}

void merge_drop(struct merge *merge) {
    json_decref(merge->definition);
    json_decref(merge->said);
}
