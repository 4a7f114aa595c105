#include "scheduler/alarms/standing.h"

#include "base/clock.h"
#include "base/text.h"

#define ROBOT_BLOCK_MS (10 * MINUTE_MS + 5 * SECOND_MS)
/* We set no time this far ahead. One that is came from a wrong clock, and must silence nothing. */
#define FURTHEST_MS (15 * MINUTE_MS)

const char *const outcome_names[] = {"ok", "retrying", "throttled", "shortening", "refused", NULL};

static int64_t believed(int64_t ms, int64_t now_ms) {
    return ms - now_ms > FURTHEST_MS ? 0 : ms;
}

bool standing_is_held(const struct standing *standing, int64_t now_ms) {
    return now_ms < believed(standing->retry_ms, now_ms);
}

bool standing_has_room(const struct standing *standing, int64_t interval_ms, int64_t burst,
                       int64_t now_ms) {
    return believed(standing->paced_ms, now_ms) - now_ms <= (burst - 1) * interval_ms;
}

void standing_charge(struct standing *standing, int64_t cost_ms, int64_t now_ms) {
    standing->paced_ms = MAX(believed(standing->paced_ms, now_ms), now_ms) + cost_ms;
}

/* Even a refusal is tried again, seldom: it may be mended at the other end, unknown to us. */
static int64_t hold_ms(const struct standing *standing, struct random *random) {
    if (standing->outcome == OUTCOME_TOO_FAST)
        return ROBOT_BLOCK_MS;
    if (standing->outcome == OUTCOME_REFUSED)
        return random_backoff_ms(random, standing->streak, 2 * MINUTE_MS, 10 * MINUTE_MS);
    return random_backoff_ms(random, standing->streak, 2 * SECOND_MS, 2 * MINUTE_MS);
}

void standing_note(struct standing *standing, enum outcome outcome, const char *error,
                   struct random *random, int64_t now_ms) {
    standing->streak = outcome == standing->outcome ? standing->streak + 1 : 1;
    standing->outcome = outcome;
    if (outcome == OUTCOME_DELIVERED) {
        standing->success_ms = now_ms;
        standing->retry_ms = 0;
        return;
    }
    standing->error_ms = now_ms;
    standing->retry_ms = now_ms + hold_ms(standing, random);
    text_fit(standing->error, sizeof standing->error, error);
}

static int64_t tried_ms(const struct standing *standing, int64_t now_ms) {
    return MAX(believed(standing->success_ms, now_ms), believed(standing->error_ms, now_ms));
}

void standing_merge(struct standing *stored, const struct standing *news, int64_t now_ms) {
    struct standing merged = tried_ms(news, now_ms) >= tried_ms(stored, now_ms) ? *news : *stored;
    merged.cursor = MAX(stored->cursor, news->cursor);
    merged.paced_ms = MAX(believed(stored->paced_ms, now_ms), news->paced_ms);
    *stored = merged;
}
