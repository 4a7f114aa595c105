/* The remote runner: when a flight takes its steps. */
#include "scheduler/remote/flight.h"

#include <string.h>

#include "base/field_parse.h"
#include "base/json.h"
#include "base/text.h"
#include "scheduler/remote/remote.h"
#include "scheduler/remote/roster.h"

int64_t flight_now_ms(const struct flight *flight) {
    return clock_monotonic_ms(flight->execution->env.host->clock);
}

bool flight_is_stopping(const struct flight *flight) {
    return cancel_is_raised(&flight->execution->cancel);
}

enum flight_step flight_conclude(struct flight *flight, enum run_event event, const char *format,
                                 ...) {
    SCOPED(buf) message = {0};
    va_list args;
    va_start(args, format);
    buf_vprintf(&message, format, args);
    va_end(args);
    execution_conclude(flight->execution, event, buf_text(&message));
    return FLIGHT_OVER;
}

json_t *flight_job_key(const struct flight *flight) {
    return json_pack("{sI}", "jobId", (json_int_t)flight->target->job_id);
}

/* These come with code 500, like "the job is busy", and must not be taken for it. */
static bool refuses_the_call(const struct xxl_reply *reply) {
    return reply->code != XXL_OK && (text_starts_with(reply->message, "invalid request") ||
                                     text_starts_with(reply->message, "request error") ||
                                     strcasestr(reply->message, "access token"));
}

/* A call that carries a run is seen through, since only its reply tells what became of that. So is
 * the last for a log, which nobody will make again. */
static bool call_unless_hung(struct flight *flight, const struct xxl_peer *peer, const char *path,
                             const json_t *request, struct xxl_reply *reply, tide_error *err) {
    struct hangs *hangs = &flight->tower->hangs;
    bool carries_run = text_equal(path, "run") || text_equal(path, "trigger");
    if (!hangs_begin_call(hangs, peer->url, carries_run))
        return tide_fail(err, TIDE_TIMED_OUT, "calls to it are timing out");
    struct cancel *cancel = carries_run || flight->report ? NULL : &flight->letting_go;
    bool answered = xxl_call(peer, path, request, cancel, reply, err);
    if (answered || err->code != TIDE_CANCELLED)
        hangs_note(hangs, peer->url, !answered && err->code == TIDE_TIMED_OUT);
    hangs_end_call(hangs, peer->url);
    return answered;
}

bool flight_call(struct flight *flight, const char *address, const char *path, json_t *body,
                 struct xxl_reply *reply, tide_error *err) {
    json_auto_t *request = body;
    /* Not the run's own settings: it may last past a change of token. */
    SCOPED(tide_env) env = env_open(flight->execution->env.host, 0, NULL);
    const char *group = flight->target->executor;
    const char *token = xxl_token_of(xxl_config_of(&env), group);
    struct xxl_peer peer = {flight->tower->client, address, token ? token : "", group};
    if (!call_unless_hung(flight, &peer, path, request, reply, err))
        return false;
    reply->may_have_arrived = !refuses_the_call(reply);
    return reply->may_have_arrived || tide_fail(err, TIDE_FAILED, "%s", reply->message);
}

static void step(struct task *task) {
    struct execution *execution = CONTAINER_OF(task, struct execution, task);
    struct flight *flight = execution->runner_state;
    flight->has_news = false;
    if (execution->must_let_go && !flight->report)
        execution_let_go(execution);
    else if ((flight->is_sent ? flight_watch : flight_send)(flight) == FLIGHT_GOES_ON)
        flight->is_stepping = false;
}

static void tick(struct execution *execution) {
    struct flight *flight = execution->runner_state;
    if (!flight)
        return;
    if (execution->must_let_go)
        cancel_raise(&flight->letting_go);
    bool is_due =
        flight->has_news || execution->must_let_go || flight_now_ms(flight) >= flight->next_step_ms;
    if (is_due && !atomic_exchange(&flight->is_stepping, true))
        pool_submit(execution->env.host->couriers, &execution->task);
}

static void hurry(struct execution *execution) {
    struct flight *flight = execution->runner_state;
    if (flight)
        flight->has_news = true;
    tick(execution);
}

static void follow(struct execution *execution, const struct run *run) {
    struct flight *flight = execution->runner_state;
    if (!flight || !run->report || flight->report)
        return;
    if (run->address) /* It has just been heard from, so its log is worth asking for. */
        hangs_note(&flight->tower->hangs, run->address, false);
    flight->report = run_stored_json(run->report);
    hurry(execution);
}

static bool may_have_ended(const struct execution *execution) {
    const struct flight *flight = execution->runner_state;
    return flight && (flight->report || flight->may_have_ended);
}

static void start(struct execution *execution, const struct run *run) {
    struct host *host = execution->env.host;
    tide_error err;
    if (!run->address && !execution_begin(execution)) {
        execution_end(execution, NULL);
        return;
    }
    struct target *target = target_read(run->target, &err);
    if (!target) {
        execution_end(execution, &err);
        return;
    }
    struct flight *flight = mem_alloc(sizeof *flight);
    *flight =
        (struct flight){.execution = execution,
                        .tower = host->states[modules_index_of(host->modules, &remote_module)],
                        .target = target,
                        .address = mem_strdup(run->address),
                        .sent_ms = execution->began_ms,
                        .is_sent = run->address != NULL,
                        .how_it_went = "may have been given it",
                        .may_have_ended = run->address != NULL,
                        .began_ms = clock_monotonic_ms(host->clock),
                        .next_line = run->log_lines + 1,
                        .doubt_since_ms = NEVER_MS};
    cancel_init(&flight->letting_go);
    execution->runner_state = flight;
    execution->task.run = step;
    follow(execution, run);
    hurry(execution);
}

static void release(struct execution *execution) {
    struct flight *flight = execution->runner_state;
    if (!flight)
        return;
    cancel_destroy(&flight->letting_go);
    field_free(flight->target);
    free(flight->address);
    json_decref(flight->report);
    free(flight);
}

static bool count_places(struct host *host, struct turn *turn, const struct run *run, size_t *count,
                         tide_error *err) {
    tide_error spoilt; /* Its flight will say so. */
    FIELDS struct target *target = target_read(run->target, &spoilt);
    SCOPED(tide_env) env = env_open(host, 0, NULL);
    json_auto_t *addresses = target ? roster_addresses(turn->db, xxl_config_of(&env),
                                                       target->executor, turn->now_ms, err)
                                    : json_array();
    *count = json_array_size(addresses);
    return addresses != NULL;
}

const struct runner flight_runner = {
    .start = start,
    .cancel = hurry,
    .is_remote = true,
    .count_places = count_places,
    .follow = follow,
    .may_have_ended = may_have_ended,
    .tick = tick,
    .release = release,
};
