#include "scheduler/schedule.h"

#include <inttypes.h>

#include "base/text.h"
#include "base/time_text.h"

void schedule_drop(struct schedule *schedule) {
    free(schedule->expression);
    cron_free(schedule->cron);
}

bool schedule_equal(const struct schedule *a, const struct schedule *b) {
    return a->exists == b->exists && a->kind == b->kind && a->interval_ms == b->interval_ms &&
           a->once_ms == b->once_ms && text_equal(a->expression, b->expression) &&
           (!a->cron || a->zone == b->zone);
}

char *schedule_text(const struct schedule *schedule) {
    int64_t seconds = schedule->interval_ms / SECOND_MS;
    if (!schedule->exists || schedule->kind == TRIGGER_CRON)
        return mem_strdup(schedule->expression);
    if (schedule->kind == TRIGGER_ONCE)
        return mem_format("once at %s", time_iso(schedule->once_ms, schedule->zone).text);
    return schedule->kind == TRIGGER_FIXED_RATE ? mem_format("every %" PRId64 " s", seconds)
                                                : mem_format("%" PRId64 " s after each", seconds);
}

int64_t schedule_first(const struct schedule *schedule, int64_t now_ms) {
    if (!schedule->exists)
        return NEVER_MS;
    if (schedule->kind == TRIGGER_CRON)
        return cron_next(schedule->cron, schedule->zone, now_ms);
    if (schedule->kind == TRIGGER_ONCE)
        return schedule->once_ms > now_ms ? schedule->once_ms : NEVER_MS;
    return now_ms + schedule->interval_ms;
}

int64_t schedule_after(const struct schedule *schedule, int64_t due_ms) {
    return schedule->kind == TRIGGER_FIXED_DELAY ? NEVER_MS : schedule_first(schedule, due_ms);
}

static int64_t count_due(const struct schedule *schedule, int64_t due_ms, int64_t until_ms) {
    int64_t last_ms = 0;
    if (until_ms < due_ms)
        return 0;
    if (schedule->kind == TRIGGER_CRON)
        return 1 + cron_count(schedule->cron, schedule->zone, due_ms, until_ms, &last_ms);
    return 1 +
           (schedule->kind == TRIGGER_FIXED_RATE ? (until_ms - due_ms) / schedule->interval_ms : 0);
}

struct gap schedule_gap(const struct schedule *schedule, int64_t due_ms, int64_t until_ms,
                        int64_t keep) {
    int64_t count = count_due(schedule, due_ms, until_ms) - keep;
    if (count <= 0)
        return (struct gap){0};
    /* A gap can hold millions of due times, so its last is found by halving. */
    int64_t low_ms = due_ms;
    int64_t high_ms = until_ms;
    while (low_ms < high_ms) {
        int64_t middle_ms = low_ms + (high_ms - low_ms) / 2;
        if (count_due(schedule, due_ms, middle_ms) >= count)
            high_ms = middle_ms;
        else
            low_ms = middle_ms + 1;
    }
    return (struct gap){count, due_ms, low_ms};
}
