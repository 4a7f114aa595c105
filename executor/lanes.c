#include "executor/lanes.h"

#include <assert.h>
#include <inttypes.h>
#include <utlist.h>

const char *const block_names[] = {
    [BLOCK_SERIAL] = "SERIAL_EXECUTION",
    [BLOCK_DISCARD_LATER] = "DISCARD_LATER",
    [BLOCK_COVER_EARLY] = "COVER_EARLY",
    NULL,
};

/* Bare runs have a lane for each handler, under a key that no job's name can be. So has each
 * shard from an xxl-job admin, which takes the nodes for executors that have nothing in common. */
static char *key_of(const struct run *run) {
    if (run->trigger == TRIGGER_XXL && run->shard > 0)
        return mem_format("%s\n%" PRId64, run->job, run->shard);
    return run_is_bare(run) ? mem_format("\n%s", run->handler) : mem_strdup(run->job);
}

struct lane *lanes_find(const struct lanes *lanes, const char *job) {
    struct lane *lane = NULL;
    HASH_FIND_STR(lanes->by_key, job, lane);
    return lane;
}

struct lane *lanes_find_for(const struct lanes *lanes, const struct run *run) {
    FREED char *key = key_of(run);
    return lanes_find(lanes, key);
}

struct run *lanes_find_run(const struct lanes *lanes, int64_t id) {
    struct run *run = NULL;
    HASH_FIND(hh, lanes->by_id, &id, sizeof id, run);
    return run;
}

static struct lane *open_lane(struct lanes *lanes, const struct run *run) {
    struct lane *lane = lanes_find_for(lanes, run);
    if (lane)
        return lane;
    lane = mem_alloc(sizeof *lane);
    lane->key = key_of(run);
    HASH_ADD_STR(lanes->by_key, key, lane);
    return lane;
}

void lanes_add(struct lanes *lanes, struct run *run) {
    struct lane *lane = open_lane(lanes, run);
    if (!lane->runs || run_compare_places(lane->runs->prev, run) < 0)
        DL_APPEND(lane->runs, run);
    else
        DL_INSERT_INORDER(lane->runs, run,
                          run_compare_places); /* A later attempt: near the front. */
    lane->count++;
    run->lane = lane;
    HASH_ADD(hh, lanes->by_id, id, sizeof run->id, run);
    lanes_note_status(run);
}

struct run *lane_first_shard(struct run *run) {
    while (run && run != run->lane->runs && run->prev->first_id == run->first_id)
        run = run->prev;
    return run;
}

struct run *lane_next_shard(const struct run *run) {
    return run->next && run->next->first_id == run->first_id ? run->next : NULL;
}

static struct run *other_running_shard(struct run *run) {
    struct run *shard = lane_first_shard(run);
    while (shard && (shard == run || shard->status != RUN_RUNNING))
        shard = lane_next_shard(shard);
    return shard;
}

void lanes_note_status(struct run *run) {
    if (run->status == RUN_RUNNING)
        run->lane->active = run;
    else if (run->lane->active == run)
        run->lane->active = other_running_shard(run);
}

void lanes_remove(struct lanes *lanes, struct run *run) {
    if (run->lane->active == run)
        run->lane->active = other_running_shard(run);
    struct lane *lane = TAKE(run->lane);
    HASH_DEL(lanes->by_id, run);
    DL_DELETE(lane->runs, run);
    if (--lane->count > 0)
        return;
    assert(lanes->by_key);
    HASH_DEL(lanes->by_key, lane);
    free(lane->key);
    free(lane);
}

void lanes_clear(struct lanes *lanes) {
    while (lanes->by_id) {
        struct run *run = lanes->by_id;
        lanes_remove(lanes, run);
        run_free(run);
    }
}

/* A retry or a shard does not count: it may yet fail, and the new fire would then be lost with it.
 */
static const struct run *waiting_fire(const struct lane *lane) {
    for (const struct run *run = lane->runs; run; run = run->next)
        if (run->status == RUN_QUEUED && run_is_scheduled(run) && run->attempt == 1 &&
            run->shard_count <= 1)
            return run;
    return NULL;
}

static bool holds_backfill(const struct lane *lane) {
    for (const struct run *run = lane->runs; run; run = run->next)
        if (run->trigger == TRIGGER_BACKFILL)
            return true;
    return false;
}

/* Only the first run can have been split, and it counts once. */
static int64_t count_waiting(const struct lane *lane) {
    int64_t count = (int64_t)lane->count;
    for (const struct run *shard = lane->runs; shard; shard = lane_next_shard(shard))
        count--;
    return count;
}

struct admission lane_admit(const struct lane *lane, const struct run *arriving,
                            const struct lane_rules *rules) {
    if (!lane)
        return (struct admission){ADMIT, NULL};
    const struct run *first = lane->active ? lane->active : lane->runs;
    /* A backfill of many days is not covered by today's fire, nor a reason to drop it. */
    if (rules->block != BLOCK_SERIAL && !holds_backfill(lane))
        return (struct admission){
            rules->block == BLOCK_DISCARD_LATER ? REFUSE_BUSY : ADMIT_AND_COVER, first};
    const struct run *twin =
        rules->coalesce && run_is_scheduled(arriving) ? waiting_fire(lane) : NULL;
    if (twin)
        return (struct admission){REFUSE_COALESCED, twin};
    bool is_full = count_waiting(lane) >= rules->queue_limit;
    return (struct admission){is_full ? REFUSE_FULL : ADMIT, first};
}
