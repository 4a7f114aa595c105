#include "scheduler/transfer/witness.h"

#include "base/calendar.h"

enum { FIRST_OFFSET_MINUTES = -12 * 60, STEP_MINUTES = 15 };

static int offset_minutes(int index) {
    return FIRST_OFFSET_MINUTES + index * STEP_MINUTES;
}

static bool fires_at(const struct cron *cron, const struct zone *zone, int64_t ms) {
    return cron_next(cron, zone, ms - 1) == ms;
}

bool witness_hear(struct witness *witness, const struct job *job, const struct source_job *theirs) {
    const struct schedule *schedule = &job->schedule;
    tide_time due = source_next_due(theirs);
    if (!schedule->cron || !due.given)
        return true;
    witness->heard++;
    for (int i = 0; i < WITNESS_OFFSETS; i++)
        witness->fits[i] +=
            fires_at(schedule->cron, zone_utc(), due.ms + offset_minutes(i) * MINUTE_MS);
    bool agrees = fires_at(schedule->cron, schedule->zone, due.ms);
    witness->objections += !agrees;
    return agrees;
}

bool witness_trusts_zone(const struct witness *witness, tide_error *err) {
    int best = -1; /* Of those that fit, the nearest to UTC, which is what servers default to. */
    for (int i = 0; witness->objections > 0 && i < WITNESS_OFFSETS; i++)
        if (witness->fits[i] == witness->heard &&
            (best < 0 || abs(offset_minutes(i)) < abs(offset_minutes(best))))
            best = i;
    if (best < 0)
        return true;
    int minutes = offset_minutes(best);
    return tide_fail(
        err, TIDE_INVALID,
        "the due times that xxl-job has stored fit another zone, such as UTC%c%02d:%02d; "
        "name the admin's with --zone",
        minutes < 0 ? '-' : '+', abs(minutes) / 60, abs(minutes) % 60);
}
