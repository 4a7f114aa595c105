/* A flight's first part: choosing an executor, and giving it the run at most once. */
#include <inttypes.h>
#include <string.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/json.h"
#include "base/log.h"
#include "base/text.h"
#include "executor/env.h"
#include "executor/journal.h"
#include "scheduler/remote/flight.h"
#include "scheduler/remote/roster.h"

/* After a start or an outage, a group that looks empty may only be waiting for its next beat. */
#define MUSTER_MS (ROSTER_BEAT_MS + 5 * SECOND_MS)
#define AGAIN_MS SECOND_MS

static json_t *load_addresses(const struct flight *flight, tide_error *err) {
    const tide_env *env = &flight->execution->env;
    SCOPED(db) *db = env_acquire_store(env, err);
    return db ? roster_addresses(db, xxl_config_of(env), flight->target->executor, tide_now_ms(env),
                                 err)
              : NULL;
}

/* The first executor that is alive, or that is idle. */
static bool ask_in_turn(struct flight *flight, const json_t *addresses, size_t *index,
                        tide_error *err) {
    const char *path = flight->target->route == ROUTE_FAILOVER ? "beat" : "idleBeat";
    SCOPED(buf) answers = {0};
    for (*index = 0; *index < json_array_size(addresses) && !flight_is_stopping(flight); ++*index) {
        const char *address = json_string_value(json_array_get(addresses, *index));
        SCOPED(xxl_reply) reply = {0};
        bool answered = flight_call(flight, address, path, flight_job_key(flight), &reply, err);
        if (answered && reply.code == XXL_OK)
            return true;
        buf_printf(&answers, "; %s: %s", address, answered ? "it is busy" : err->text);
    }
    return tide_fail(err, TIDE_FAILED, "no executor of \"%s\" can take it%s",
                     flight->target->executor, buf_text(&answers));
}

static bool pick(struct flight *flight, const json_t *addresses, size_t *index, tide_error *err) {
    if (flight->target->route == ROUTE_FAILOVER || flight->target->route == ROUTE_BUSYOVER)
        return ask_in_turn(flight, addresses, index, err);
    LOCKED(&flight->tower->mutex);
    return routing_choose(&flight->tower->routing, flight->target,
                          flight->execution->handle.shard_index, addresses, index, err);
}

static bool choose_address(struct flight *flight, tide_error *err) {
    tide_run *run = &flight->execution->handle;
    json_auto_t *addresses = load_addresses(flight, err);
    bool is_empty = json_array_size(addresses) == 0 || run->shard_count == 0;
    int64_t since_ms = journal_recording_since_ms(run->env->host->journal);
    bool is_mustering = flight_now_ms(flight) - since_ms < MUSTER_MS;
    if (!addresses || (is_empty && (is_mustering || json_array_size(addresses) > 0)))
        tide_run_again(run, AGAIN_MS / SECOND_MS);
    if (addresses && is_empty)
        tide_fail(err, TIDE_FAILED, "no executor of \"%s\" has registered",
                  flight->target->executor);
    size_t index = 0;
    if (is_empty || !pick(flight, addresses, &index, err))
        return false;
    flight->address = mem_strdup(json_string_value(json_array_get(addresses, index)));
    return true;
}

/* Java's executors keep a script's file under this number, and kill the job's runs if it changes.
 * So it must follow the text, and nothing else. */
static bool add_script(json_t *request, const struct xxl_script *script, tide_error *err) {
    SCOPED(buf) source = {0};
    if (script->source)
        buf_add_text(&source, script->source);
    struct digest digest;
    if ((script->file && !file_read(script->file, XXL_SCRIPT_LIMIT, &source, err)) ||
        !digest_hash(DIGEST_SHA256, buf_text(&source), source.length, &digest, err))
        return tide_wrap(err, "script \"%s\"", script->name);
    if (!text_is_utf8(buf_text(&source), source.length))
        return tide_fail(err, TIDE_INVALID, "script \"%s\" is not UTF-8", script->name);
    int64_t version = 0;
    for (size_t i = 0; i < 5; i++)
        version = version << 8 | digest.bytes[i];
    json_put(request, "executorHandler", json_text(""));
    json_put(request, "glueType", json_text(xxl_glue_types[script->type]));
    json_put(request, "glueSource", json_text(buf_text(&source)));
    json_put(request, "glueUpdatetime", json_integer(version));
    return true;
}

static json_t *params_to_send(const char *stored) {
    json_auto_t *params = run_stored_json(stored);
    json_t *plain = json_object_get(params, JOB_PLAIN_PARAM);
    return plain ? json_incref(plain) : json_text(json_object_size(params) > 0 ? stored : "");
}

/* Always serial: the job's own block policy has been applied here, across all of its executors. */
static json_t *make_request(const struct flight *flight, tide_error *err) {
    const struct execution *execution = flight->execution;
    const tide_run *run = &execution->handle;
    json_auto_t *request = json_pack(
        "{sI so so ss sI sI sI ss ss si sI sI}", "jobId", (json_int_t)flight->target->job_id,
        "executorHandler", json_text(execution->handler_name), "executorParams",
        params_to_send(execution->params), "executorBlockStrategy", block_names[BLOCK_SERIAL],
        "executorTimeout", (json_int_t)(execution->timeout_ms / SECOND_MS), "logId",
        (json_int_t)run->id, "logDateTime", (json_int_t)flight->sent_ms, "glueType", "BEAN",
        "glueSource", "", "glueUpdatetime", 0, "broadcastIndex", (json_int_t)run->shard_index,
        "broadcastTotal", (json_int_t)run->shard_count);
    if (!flight->target->is_script)
        return json_incref(request);
    const struct xxl_script *script =
        xxl_find_script(xxl_config_of(run->env), execution->handler_name);
    if (!script)
        tide_fail(err, TIDE_INVALID, "`xxl.scripts` has no \"%s\"", execution->handler_name);
    return script && add_script(request, script, err) ? json_incref(request) : NULL;
}

/* An executor kills by job id, and says of a job id whether it is busy. So it is never given two
 * runs with one: of two groups that it is in, or two shards after its group has shrunk. */
static const struct run *find_namesake(const struct flight *flight, const struct lanes *lanes) {
    for (const struct run *run = lanes->by_id; run; run = run->hh.next)
        if (run->address && run->target && text_equal(run->address, flight->address) &&
            target_has_job_id(run->target, flight->target->job_id))
            return run;
    return NULL;
}

static bool note_address(struct turn *turn, void *arg, tide_error *err) {
    const struct flight *flight = arg;
    struct run *run = lanes_find_run(turn->lanes, flight->execution->handle.id);
    if (!run || run->status != RUN_RUNNING || run->owner != flight->execution->owner ||
        run->kill_reason)
        return tide_fail(err, TIDE_CONFLICT, "it is no longer this node's to send");
    const struct run *namesake = find_namesake(flight, turn->lanes);
    if (namesake)
        return tide_fail(err, TIDE_BUSY, "run %" PRId64 ", which has the same xxl_id, is on %s",
                         namesake->id, flight->address);
    mem_replace(&run->address, flight->address);
    run->started_ms = flight->sent_ms;
    turn_touch(turn, run);
    return true;
}

static const char *known_path(const struct flight *flight) {
    LOCKED(&flight->tower->mutex);
    return json_is_true(json_object_get(flight->tower->trigger_speakers, flight->address))
               ? "trigger"
               : "run";
}

static void note_path(const struct flight *flight, const char *path) {
    LOCKED(&flight->tower->mutex);
    json_put(flight->tower->trigger_speakers, flight->address,
             json_boolean(text_equal(path, "trigger")));
}

/* A call to a path that does not exist has run nothing, so the other name is safe to try. */
static bool post_run(struct flight *flight, json_t *request, struct xxl_reply *reply,
                     tide_error *err) {
    const char *path = known_path(flight);
    if (flight_call(flight, flight->address, path, json_incref(request), reply, err))
        return true;
    if (reply->may_have_arrived || !strstr(reply->message, "uri-mapping("))
        return false;
    path = text_equal(path, "run") ? "trigger" : "run";
    note_path(flight, path);
    return flight_call(flight, flight->address, path, json_incref(request), reply, err);
}

static enum flight_step go_on_shortly(struct flight *flight) {
    flight->next_step_ms = flight_now_ms(flight) + AGAIN_MS;
    return FLIGHT_GOES_ON;
}

static enum flight_step deliver(struct flight *flight, json_t *request) {
    tide_error err;
    SCOPED(xxl_reply) reply = {0};
    bool answered = post_run(flight, request, &reply, &err);
    if (answered ? reply.code != XXL_OK : !reply.may_have_arrived)
        return flight_conclude(flight, ON_FAILURE, "%s did not take it: %s", flight->address,
                               answered ? reply.message : err.text);
    if (!answered)
        log_warning("run %" PRId64 " may or may not have reached %s, and is not sent again: %s",
                    flight->execution->handle.id, flight->address, err.text);
    flight->is_sent = true;
    flight->how_it_went = answered ? "was given it" : "never acknowledged it";
    return go_on_shortly(flight);
}

/* A run sent to a hung executor might start at any later time, long after it was given up. */
static bool is_still_hung(struct flight *flight, tide_error *err) {
    SCOPED(xxl_reply) reply = {0};
    return hangs_include(&flight->tower->hangs, flight->address) &&
           !flight_call(flight, flight->address, "beat", json_object(), &reply, err) &&
           err->code == TIDE_TIMED_OUT;
}

static bool commit_address(struct flight *flight, tide_error *err) {
    struct journal *journal = flight->execution->env.host->journal;
    return journal_call(journal, note_address, flight, err) &&
           (journal_holds_lease(journal) ||
            tide_fail(err, TIDE_UNAVAILABLE, "this node's lease ran out"));
}

enum flight_step flight_send(struct flight *flight) {
    tide_error err;
    if (flight_is_stopping(flight))
        return flight_conclude(flight, ON_INTERRUPT, "it was never sent");
    json_auto_t *request = make_request(flight, &err);
    bool is_ready = request && (flight->address || choose_address(flight, &err));
    bool is_hung = is_ready && is_still_hung(flight, &err);
    if (flight->execution->must_let_go ||
        (is_hung && flight_now_ms(flight) - flight->began_ms < FLIGHT_PATIENCE_MS))
        return go_on_shortly(flight);
    if (!is_ready)
        return flight_conclude(flight, ON_FAILURE, "%s", err.text);
    if (is_hung)
        return flight_conclude(flight, ON_FAILURE, "it was not sent to %s: %s", flight->address,
                               err.text);
    if (commit_address(flight, &err))
        return deliver(flight, request);
    /* Back to the queue, which also clears an address that a commit in doubt has left. */
    tide_run_again(&flight->execution->handle, AGAIN_MS / SECOND_MS);
    return flight_conclude(flight, ON_FAILURE, "not sent yet: %s", err.text);
}
