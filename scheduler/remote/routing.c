#include "scheduler/remote/routing.h"

#include <inttypes.h>
#include <string.h>

#include "base/digest.h"
#include "base/json.h"

enum { RING_POINTS = 100 };

void routing_drop(struct routing *routing) {
    json_decref(routing->by_job);
}

static const char *address_at(const json_t *addresses, size_t index) {
    return json_string_value(json_array_get(addresses, index));
}

static bool ring_point(const char *text, uint32_t *point, tide_error *err) {
    struct digest md5;
    if (!digest_hash(DIGEST_MD5, text, strlen(text), &md5, err))
        return false;
    *point = md5.bytes[0] | (uint32_t)md5.bytes[1] << 8 | (uint32_t)md5.bytes[2] << 16 |
             (uint32_t)md5.bytes[3] << 24;
    return true;
}

/* The same ring as xxl-job's, so that an imported job stays on the executor that it had. */
static bool choose_on_ring(int64_t job_id, const json_t *addresses, size_t *index,
                           tide_error *err) {
    FREED char *key = mem_format("%" PRId64, job_id);
    uint32_t from = 0;
    uint32_t shortest = UINT32_MAX;
    if (!ring_point(key, &from, err))
        return false;
    for (size_t i = 0; i < json_array_size(addresses) * RING_POINTS; i++) {
        FREED char *name = mem_format("SHARD-%s-NODE-%zu", address_at(addresses, i / RING_POINTS),
                                      i % RING_POINTS);
        uint32_t point = 0;
        if (!ring_point(name, &point, err))
            return false;
        if (point - from <= shortest) { /* It wraps round, as the ring does. */
            shortest = point - from;
            *index = i / RING_POINTS;
        }
    }
    return true;
}

static int64_t score_of(const json_t *scores, const char *address) {
    return json_integer_value(json_object_get(scores, address));
}

static size_t lowest_scored(const json_t *scores, const json_t *addresses) {
    size_t lowest = 0;
    for (size_t i = 1; i < json_array_size(addresses); i++)
        if (score_of(scores, address_at(addresses, i)) <
            score_of(scores, address_at(addresses, lowest)))
            lowest = i;
    return lowest;
}

static int64_t least_score(json_t *scores) {
    int64_t least = json_object_size(scores) > 0 ? INT64_MAX : 0;
    const char *address = NULL;
    json_t *score = NULL;
    json_object_foreach (scores, address, score)
        least = MIN(least, json_integer_value(score));
    return least;
}

/* A score is a count of uses, or the time of the last. A newcomer starts level with the least used,
 * so that it is not flooded until it has caught up, or else as the most recent. */
static json_t *choose_least(struct routing *routing, bool by_count, json_t *before,
                            const json_t *addresses, size_t *index) {
    int64_t newcomers = by_count ? least_score(before) : ++routing->choices;
    json_t *scores = json_object();
    for (size_t i = 0; i < json_array_size(addresses); i++) {
        json_t *known = json_object_get(before, address_at(addresses, i));
        json_put(scores, address_at(addresses, i),
                 known ? json_incref(known) : json_integer(newcomers));
    }
    *index = lowest_scored(scores, addresses);
    const char *chosen = address_at(addresses, *index);
    json_put(scores, chosen,
             json_integer(by_count ? score_of(scores, chosen) + 1 : ++routing->choices));
    return scores;
}

static void choose_by_memory(struct routing *routing, const struct target *target,
                             const json_t *addresses, size_t *index) {
    FREED char *key =
        mem_format("%s %" PRId64 " %d", target->executor, target->job_id, (int)target->route);
    if (!routing->by_job)
        routing->by_job = json_object();
    json_t *before = json_object_get(routing->by_job, key);
    if (target->route != ROUTE_ROUND) {
        bool by_count = target->route == ROUTE_LEAST_FREQUENTLY_USED;
        json_put(routing->by_job, key, choose_least(routing, by_count, before, addresses, index));
        return;
    }
    /* Each job starts elsewhere, or after a restart they would all go to the first. */
    int64_t round = before ? json_integer_value(before) + 1 : target->job_id;
    json_put(routing->by_job, key, json_integer(round));
    *index = (size_t)round % json_array_size(addresses);
}

bool routing_choose(struct routing *routing, const struct target *target, int64_t shard,
                    const json_t *addresses, size_t *index, tide_error *err) {
    size_t count = json_array_size(addresses);
    *index = 0;
    switch (target->route) {
    case ROUTE_FIRST:
    case ROUTE_FAILOVER:
    case ROUTE_BUSYOVER:
        break;
    case ROUTE_LAST:
        *index = count - 1;
        break;
    case ROUTE_RANDOM:
        *index = (size_t)random_between(&routing->random, 0, (int64_t)count - 1);
        break;
    case ROUTE_SHARDING_BROADCAST: /* The list may have shrunk since the run was split. */
        *index = (size_t)shard % count;
        break;
    case ROUTE_CONSISTENT_HASH:
        return choose_on_ring(target->job_id, addresses, index, err);
    case ROUTE_ROUND:
    case ROUTE_LEAST_FREQUENTLY_USED:
    case ROUTE_LEAST_RECENTLY_USED:
        choose_by_memory(routing, target, addresses, index);
        break;
    }
    return true;
}
