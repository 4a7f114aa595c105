#include "executor/upkeep.h"

#include "base/log.h"
#include "executor/retention.h"

#define QUIET_ENOUGH_MS 100
#define OVERDUE_MS \
    SECOND_MS /* A schedule with no quiet moment must not put a chore off for ever. */
#define SWEEP_EVERY_MS MINUTE_MS
#define TIDY_EVERY_MS SECOND_MS

static bool is_time(int64_t due_ms, int64_t now_ms, int64_t quiet_ms) {
    return now_ms - due_ms >= (quiet_ms >= QUIET_ENOUGH_MS ? 0 : OVERDUE_MS);
}

bool upkeep_begin(struct upkeep *upkeep, struct host *host, tide_error *err) {
    SCOPED(db) *db = db_acquire(host->store, NULL, err);
    upkeep->began_ms = clock_monotonic_ms(host->clock);
    return db && retention_newest_ms(db, &upkeep->last_used_ms, err);
}

/* The clock may have been wrong from the start, and a deletion cannot be undone. So until it has
 * lasted as long as any step must, age is counted from when the store was last used. */
static int64_t trusted_now_ms(const struct upkeep *upkeep, struct clock *clock) {
    bool has_lasted = clock_monotonic_ms(clock) - upkeep->began_ms >= STEADY_DOUBT_MS;
    int64_t now_ms = clock_wall_ms(clock);
    return has_lasted ? now_ms : MIN(now_ms, upkeep->last_used_ms);
}

static bool sweep(const struct upkeep *upkeep, struct host *host, struct db *db) {
    SCOPED(settings) *settings = host_settings(host);
    int64_t days = settings->core->retention_days;
    bool more = false;
    tide_error err;
    if (days == 0 ||
        retention_sweep(db, trusted_now_ms(upkeep, host->clock) - days * DAY_MS, &more, &err))
        return more;
    log_warning("cannot delete old runs: %s", err.text);
    return false;
}

bool upkeep_do(struct upkeep *upkeep, struct host *host, struct db *db, int64_t quiet_ms) {
    int64_t now_ms = clock_monotonic_ms(host->clock);
    if (is_time(upkeep->next_tidy_ms, now_ms, quiet_ms)) {
        upkeep->next_tidy_ms = now_ms + TIDY_EVERY_MS;
        tide_error err;
        if (!db_tidy(db, &err))
            log_warning("cannot checkpoint: %s", err.text);
        return true;
    }
    if (!is_time(upkeep->next_sweep_ms, now_ms, quiet_ms))
        return false;
    bool more = sweep(upkeep, host, db);
    upkeep->next_sweep_ms = more ? now_ms : now_ms + SWEEP_EVERY_MS;
    return more;
}
