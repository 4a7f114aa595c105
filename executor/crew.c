#include "executor/crew.h"

#include <string.h>

#include "executor/execution.h"

/* Runs on executors hold no worker, so this is their bound. */
enum { MOST_EXECUTIONS = 20000 };

/* How long a run whose handler this node lacks is left to the others. */
#define STRANGER_PATIENCE_MS (10 * SECOND_MS)

struct crew {
    struct host *host;
    /* Guards the table against the loop thread. The journal thread, which alone changes it, reads
     * it freely. Taken before an execution's own. */
    pthread_mutex_t mutex;
    struct execution *by_id;
    bool closed;
    /* Overbooking has lately failed: runs waited for a worker until they were given back. */
    atomic_bool saturated;
};

struct crew *crew_new(struct host *host) {
    struct crew *crew = mem_alloc(sizeof *crew);
    crew->host = host;
    sync_init(&crew->mutex, NULL);
    return crew;
}

static void dismiss(struct crew *crew, struct execution *execution) {
    HASH_DEL(crew->by_id, execution);
    execution_free(execution);
}

void crew_free(struct crew *crew) {
    while (crew->by_id)
        dismiss(crew, crew->by_id);
    sync_destroy(&crew->mutex, NULL);
    free(crew);
}

static void record_outcome(struct turn *turn, struct run *run, const struct outcome *outcome) {
    mem_replace(&run->result, outcome->result);
    if (outcome->is_final)
        run->retries_left = 0;
    if (outcome->lets_go)
        turn_abandon(turn, run);
    else if (outcome->event == ON_PUT_BACK)
        turn_put_back(turn, run, outcome->not_before_ms, outcome->message);
    else
        turn_end(turn, run, outcome->event, outcome->ended_ms, outcome->message);
}

static void report_one(struct execution *execution, struct turn *turn, struct db_batch *lines) {
    LOCKED(&execution->mutex);
    if (!execution->ended && !execution->has_news && !execution->log.unsaved)
        return;
    execution->has_news = false;
    execution->collected_lines = execution->log.lines;
    execution->collected_end = execution->ended;
    struct run *run = lanes_find_run(turn->lanes, execution->handle.id);
    if (!run || run->status != RUN_RUNNING || run->owner != execution->owner)
        return; /* It was recovered by another, or this was written by a commit that we doubted. */
    run_log_collect(&execution->log, run->id, run->log_lines, lines);
    run->log_lines = execution->log.lines;
    run->started_ms = execution->began_ms;
    mem_replace(&run->progress, execution->progress);
    turn_touch(turn, run);
    if (execution->ended)
        record_outcome(turn, run, &execution->outcome);
}

bool crew_report(struct crew *crew, struct turn *turn, tide_error *err) {
    SCOPED(db_batch) lines = {0};
    for (struct execution *each = crew->by_id; each; each = each->hh.next)
        report_one(each, turn, &lines);
    return run_log_save(turn->db, &lines, err);
}

bool crew_split(struct crew *crew, struct turn *turn, struct run **ready, size_t count,
                bool *any_split, tide_error *err) {
    const struct runner *remote = crew->host->remote_runner;
    for (size_t i = 0; i < count; i++) {
        struct run *run = ready[i];
        size_t places = turn->node_count;
        if (run->shard_count != 0 || run->status != RUN_QUEUED)
            continue;
        if (run->target && !remote->count_places(crew->host, turn, run, &places, err))
            return false;
        if (places > 0) /* With none it starts whole, and its runner says why it cannot go. */
            turn_split(turn, run, (int64_t)places);
        *any_split = true;
    }
    return true;
}

/* Runs are booked beyond the free workers so that a thousand quick ones share a commit. But a
 * booked run counts as started if the process dies, so only one that can go again is overbooked. */
struct room {
    size_t workers, overbooking, remote;
    bool has_peers;
    bool has_stale; /* Some code still runs under a lease that was lost. */
};

static struct room find_room(struct crew *crew, int64_t owner, size_t node_count) {
    size_t executing = 0;
    size_t all = HASH_COUNT(crew->by_id);
    bool has_stale = false;
    for (struct execution *each = crew->by_id; each; each = each->hh.next) {
        executing += !each->collected_end && !each->runner->is_remote;
        has_stale |= each->owner != owner;
    }
    size_t overbooking = crew->saturated ? 0 : TURN_ROWS - MIN(executing, TURN_ROWS);
    return (struct room){pool_room(crew->host->workers), overbooking,
                         MOST_EXECUTIONS - MIN(all, MOST_EXECUTIONS), node_count > 1, has_stale};
}

static bool is_idempotent(const struct crew *crew, const struct run *run) {
    tide_error unknown; /* Its execution will fail, and say so. */
    SCOPED(settings) *settings = host_settings(crew->host);
    const struct offer *offer = catalog_find(settings->catalog, run->handler, &unknown);
    return offer && offer->handler.idempotent && !run->target;
}

/* While a new file or program goes round the nodes, only some of them have its handlers. */
static bool is_left_to_peers(const struct crew *crew, struct run *run) {
    tide_error unknown;
    SCOPED(settings) *settings = host_settings(crew->host);
    if (run->target || catalog_find(settings->catalog, run->handler, &unknown))
        return false;
    int64_t now_ms = clock_monotonic_ms(crew->host->clock);
    run->shunned_ms = run->shunned_ms ? run->shunned_ms : now_ms;
    return now_ms - run->shunned_ms < STRANGER_PATIENCE_MS;
}

/* job_log has let go of a run from a lost lease, but its code may not have stopped yet. */
static bool overlaps_stale(const struct crew *crew, const struct run *run) {
    for (struct execution *each = crew->by_id; each; each = each->hh.next)
        if (!each->collected_end && strcmp(each->job, run->job) == 0)
            return true;
    return false;
}

static bool book(const struct crew *crew, struct room *room, struct run *run) {
    if ((room->has_stale && overlaps_stale(crew, run)) ||
        (room->has_peers && is_left_to_peers(crew, run)))
        return false;
    if (!run->target && room->workers == 0 && !is_idempotent(crew, run))
        room->overbooking = 0; /* Or younger runs would take every worker that comes free. */
    size_t *left = run->target         ? &room->remote
                   : room->workers > 0 ? &room->workers
                                       : &room->overbooking;
    if (*left == 0)
        return false;
    --*left;
    return true;
}

void crew_take_on(struct crew *crew, struct turn *turn, struct run **ready, size_t count,
                  const char *node) {
    struct room room = find_room(crew, turn->owner, turn->node_count);
    for (size_t i = 0; i < count; i++)
        if (book(crew, &room, ready[i]))
            turn_start(turn, ready[i], node, is_idempotent(crew, ready[i]));
    if (room.workers > 0)
        crew->saturated = false;
}

bool crew_has_room(struct crew *crew, int64_t owner, size_t node_count, struct run **ready,
                   size_t count) {
    struct room room = find_room(crew, owner, node_count);
    for (size_t i = 0; i < count; i++)
        if (book(crew, &room, ready[i]))
            return true;
    return false;
}

static void forget_saved_lines(struct execution *execution) {
    LOCKED(&execution->mutex);
    run_log_forget(&execution->log, execution->collected_lines);
}

void crew_confirm(struct crew *crew, int64_t owner, bool closed) {
    LOCKED(&crew->mutex);
    crew->closed = closed;
    for (struct execution *each = crew->by_id, *next; each; each = next) {
        next = each->hh.next;
        if (each->collected_end) {
            dismiss(crew, each);
            continue;
        }
        forget_saved_lines(each);
        if (each->owner != owner)
            execution_stop(each, ON_INTERRUPT, "this process lost its lease");
        if (closed && each->runner->is_remote)
            execution_stop(each, ON_INTERRUPT, "its process is shutting down");
    }
}

void crew_follow(struct crew *crew, const struct run *run, int64_t next_fire_ms) {
    LOCKED(&crew->mutex);
    struct execution *execution = NULL;
    HASH_FIND(hh, crew->by_id, &run->id, sizeof run->id, execution);
    bool is_new = !execution;
    if (is_new && crew->closed)
        return;
    if (is_new) {
        execution = execution_new(crew->host, run, next_fire_ms);
        HASH_ADD(hh, crew->by_id, handle.id, sizeof run->id, execution);
    }
    if (run->kill_reason)
        execution_stop(execution, ON_KILL, run->kill_reason);
    if (is_new)
        execution->runner->start(execution, run);
    else if (execution->runner->follow)
        execution->runner->follow(execution, run);
}

static bool has_news(struct execution *execution) {
    LOCKED(&execution->mutex);
    return execution->has_news || execution->ended;
}

bool crew_has_news(struct crew *crew) {
    for (struct execution *each = crew->by_id; each; each = each->hh.next)
        if (has_news(each))
            return true;
    return false;
}

void crew_watch(struct crew *crew) {
    LOCKED(&crew->mutex);
    for (struct execution *each = crew->by_id; each; each = each->hh.next)
        if (execution_watch(each))
            crew->saturated = true;
}

void crew_interrupt(struct crew *crew, const char *reason) {
    LOCKED(&crew->mutex);
    for (struct execution *each = crew->by_id; each; each = each->hh.next)
        execution_stop(each, ON_INTERRUPT, reason);
}

size_t crew_size(struct crew *crew) {
    LOCKED(&crew->mutex);
    return HASH_COUNT(crew->by_id);
}
