#include "executor/dispatch.h"

#include <string.h>

static bool is_foreground(const struct run *run) {
    return run->trigger == TRIGGER_FOREGROUND;
}

/* The run that the lane is busy with or will start next. With no daemon to execute the runs ahead
 * of it, a foreground run goes first instead of waiting for ever. */
static struct run *front_of(const struct lane *lane, const struct dispatch_view *view) {
    struct run *run = lane->active ? lane->active : lane->runs;
    while (run && !view->any_serves && run != lane->active && !is_foreground(run))
        run = run->next;
    return run;
}

static bool is_due(const struct run *run, const struct dispatch_view *view) {
    return run->not_before_ms == NEVER_MS || run->not_before_ms <= view->now_ms;
}

static bool is_ours(const struct run *run, const struct dispatch_view *view) {
    return is_foreground(run) ? run->owner == view->owner : view->serves;
}

/* Whether it can keep the runs of other lanes waiting. */
static bool is_rival(const struct run *run) {
    return run_is_bare(run) || run->groups;
}

/* The jobs of an exclusive group take turns, the older first. So do a bare run and the jobs that
 * use its handler. */
static bool must_wait_for(const struct run *run, const struct run *other,
                          const struct dispatch_view *view) {
    bool shares_handler =
        run_is_bare(other) != run_is_bare(run) && strcmp(other->handler, run->handler) == 0;
    if (other == run || !(shares_handler || run_shares_group(run, other)))
        return false;
    return other->status == RUN_RUNNING ||
           (run_compare_places(other, run) < 0 && is_due(other, view));
}

/* The front of every lane, with the few that can be rivals first. */
struct fronts {
    struct run **runs;
    size_t count, rival_count;
};

static struct fronts find_fronts(const struct lanes *lanes, const struct dispatch_view *view) {
    struct fronts fronts = {.runs = mem_array(HASH_COUNT(lanes->by_key), sizeof *fronts.runs)};
    for (const struct lane *lane = lanes->by_key; lane; lane = lane->hh.next) {
        struct run *run = front_of(lane, view);
        if (!run)
            continue;
        size_t place = is_rival(run) ? fronts.rival_count++ : fronts.count;
        fronts.runs[fronts.count++] = fronts.runs[place];
        fronts.runs[place] = run;
    }
    return fronts;
}

static void fronts_drop(struct fronts *fronts) {
    free(fronts->runs);
}

static bool is_ready(const struct run *run, const struct fronts *fronts,
                     const struct dispatch_view *view) {
    if (run->status != RUN_QUEUED || !is_ours(run, view) || !is_due(run, view))
        return false;
    size_t rivals = run_is_bare(run) ? fronts->count : fronts->rival_count;
    for (size_t i = 0; i < rivals; i++)
        if (must_wait_for(run, fronts->runs[i], view))
            return false;
    return true;
}

static int compare_ages(const void *a, const void *b) {
    return run_compare_places(*(struct run *const *)a, *(struct run *const *)b);
}

struct run **dispatch_ready(const struct lanes *lanes, const struct dispatch_view *view,
                            size_t *count) {
    SCOPED(fronts) fronts = find_fronts(lanes, view);
    struct run **ready = mem_array(fronts.count, sizeof *ready);
    *count = 0;
    for (size_t i = 0; i < fronts.count; i++)
        if (is_ready(fronts.runs[i], &fronts, view))
            ready[(*count)++] = fronts.runs[i];
    qsort(ready, *count, sizeof *ready, compare_ages);
    return ready;
}
