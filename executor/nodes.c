#include "executor/nodes.h"

#include "base/json.h"
#include "executor/owners.h"
#include "executor/run.h"

static const char *state_of(const struct owner *owner, int64_t db_now_ms) {
    if (db_now_ms - owner->renewed_ms >= OWNER_SILENCE_MS)
        return "silent";
    return owner->serves ? owner_state_names[owner->state] : "foreground";
}

static json_t *describe(const struct owner *owner, int64_t running, int64_t db_now_ms,
                        const struct zone *zone) {
    json_t *json = json_object();
    json_put(json, "node", json_text(owner->node));
    json_put(json, "state", json_text(state_of(owner, db_now_ms)));
    json_put(json, "pid", json_integer(owner->process.pid));
    json_put(json, "since", run_time_json(owner->joined_ms, zone));
    json_put(json, "lease_until", run_time_json(owner->renewed_ms + OWNER_LEASE_MS, zone));
    json_put(json, "running", json_integer(running));
    json_put(json, "clock_skew_ms", json_integer(owner->clock_skew_ms));
    return json;
}

json_t *nodes_read(struct db *db, const struct zone *zone, tide_error *err) {
    SCOPED(owners) owners = {0};
    int64_t now_ms = 0;
    if (!owners_load(&owners, db, err) || !db_now_ms(db, &now_ms, err))
        return NULL;
    json_auto_t *nodes = json_array();
    for (const struct owner *owner = owners.all; owner < owners.all + owners.count; owner++) {
        int64_t running = 0;
        if (!db_query_int(db, "SELECT COUNT(*) FROM job_log WHERE status = 'running' AND owner = ?",
                          DB_ARGS(db_int(owner->id)), &running, err))
            return NULL;
        json_push(nodes, describe(owner, running, now_ms, zone));
    }
    return json_incref(nodes);
}
