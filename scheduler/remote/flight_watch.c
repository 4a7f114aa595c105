/* A flight's second part: copying its log, passing on a kill, and learning how it ended. */
#include <inttypes.h>
#include <string.h>

#include "base/json.h"
#include "base/text.h"
#include "executor/env.h"
#include "executor/journal.h"
#include "scheduler/remote/flight.h"

#define PROBE_EVERY_MS (5 * SECOND_MS)
#define LIVE_LOG_EVERY_MS SECOND_MS
#define QUIET_LOG_EVERY_MS (3 * SECOND_MS)
#define KILL_AGAIN_MS                                                          \
    (10 * SECOND_MS) /* A kill can overtake its run, and find nothing to stop. \
                      */
/* Java's executors call a job idle as soon as they are told to kill it, and report it only when its
 * code has stopped. Others never report a run that they killed. */
#define KILLED_AFTER_MS (10 * SECOND_MS)
#define PYXXL_NO_LOG "No such logid logs." /* It comes numbered like a line of the log. */
enum { MOST_LOG_PAGES = 20 };

static void keep_lines(struct flight *flight, const char *text) {
    while (*text) {
        size_t length = strcspn(text, "\n");
        int shown = (int)(length - (length > 0 && text[length - 1] == '\r'));
        tide_log(&flight->execution->handle, "%.*s", shown, text);
        text += length + (text[length] == '\n');
    }
}

/* Returns whether there were new lines. A log that cannot be had is no fault of the run's. */
static bool copy_log_page(struct flight *flight, bool is_last_chance) {
    json_t *request =
        json_pack("{sI sI sI sI}", "logId", (json_int_t)flight->execution->handle.id, "logDateTim",
                  (json_int_t)flight->sent_ms, "logDateTime", (json_int_t)flight->sent_ms,
                  "fromLineNum", (json_int_t)flight->next_line);
    tide_error err;
    SCOPED(xxl_reply) reply = {0};
    if (!flight_call(flight, flight->address, "log", request, &reply, &err)) {
        flight->is_log_too_large = err.code == TIDE_TOO_LARGE;
        if (flight->is_log_too_large || is_last_chance)
            tide_log(&flight->execution->handle, "[the rest is only on the executor: %s]",
                     err.text);
        return false;
    }
    const char *text = json_get_text(reply.payload, "logContent");
    int64_t last_line = xxl_number(reply.payload, "toLineNum");
    if (!text || !*text || text_equal(text, PYXXL_NO_LOG) || last_line < flight->next_line ||
        last_line > INT32_MAX)
        return false;
    keep_lines(flight, text);
    flight->next_line = last_line + 1;
    return true;
}

static void copy_log(struct flight *flight, bool is_last_chance) {
    int pages = 0;
    while (pages < MOST_LOG_PAGES && !flight->is_log_too_large &&
           copy_log_page(flight, is_last_chance))
        pages++;
    flight->next_log_ms = flight_now_ms(flight) + (pages ? LIVE_LOG_EVERY_MS : QUIET_LOG_EVERY_MS);
}

static enum flight_step land(struct flight *flight, const json_t *report) {
    copy_log(flight, true);
    int64_t code = xxl_number(report, "code");
    const char *message = json_get_text(report, "msg");
    enum run_event event = code == XXL_OK          ? ON_SUCCESS
                           : code == XXL_TIMED_OUT ? ON_TIMEOUT
                                                   : ON_FAILURE;
    return flight_conclude(flight, event, "%s", message ? message : "");
}

static void send_kill(struct flight *flight) {
    tide_error unheard; /* It is sent again at the next step, and the probe reports the silence. */
    SCOPED(xxl_reply) reply = {0};
    if (flight_call(flight, flight->address, "kill", flight_job_key(flight), &reply, &unheard)) {
        flight->is_kill_sent = true;
        flight->next_kill_ms = flight_now_ms(flight) + KILL_AGAIN_MS;
    }
    flight->next_probe_ms = 0;
}

static enum flight_step give_up(struct flight *flight, bool answered, const tide_error *silence) {
    if (!answered)
        return flight_conclude(flight, ON_INTERRUPT,
                               "%s has stopped answering, and may still be running it: %s",
                               flight->address, silence->text);
    copy_log(flight, true);
    return flight_conclude(flight, ON_INTERRUPT,
                           "%s %s, has nothing of this job in hand, and has sent no result",
                           flight->address, flight->how_it_went);
}

/* A silent run is left alone for as long as its executor says that it is busy with the job. */
static enum flight_step probe(struct flight *flight) {
    int64_t asked_ms = flight_now_ms(flight);
    tide_error err;
    SCOPED(xxl_reply) reply = {0};
    bool answered =
        flight_call(flight, flight->address, "idleBeat", flight_job_key(flight), &reply, &err) &&
        (reply.code == XXL_OK || reply.code == XXL_FAILED ||
         tide_fail(&err, TIDE_FAILED, "code %" PRId64 ": %s", reply.code, reply.message));
    bool is_busy = answered && reply.code != XXL_OK;
    /* While we cannot take a result, its absence proves nothing. */
    bool is_in_doubt = !is_busy && env_is_recording(&flight->execution->env);
    if (is_busy)
        flight->how_it_went = "was given it";
    flight->may_have_ended = answered && !is_busy;
    flight->doubt_since_ms = is_in_doubt ? MIN(flight->doubt_since_ms, asked_ms) : NEVER_MS;
    flight->next_probe_ms = asked_ms + (flight_is_stopping(flight) ? SECOND_MS : PROBE_EVERY_MS);
    int64_t patience_ms = answered && flight->is_kill_sent ? KILLED_AFTER_MS : FLIGHT_PATIENCE_MS;
    int64_t since_ms = MAX(flight->doubt_since_ms,
                           journal_recording_since_ms(flight->execution->env.host->journal));
    if (is_in_doubt && !flight->report && flight_now_ms(flight) - since_ms >= patience_ms)
        return give_up(flight, answered, &err);
    return FLIGHT_GOES_ON;
}

enum flight_step flight_watch(struct flight *flight) {
    if (flight->report)
        return land(flight, flight->report);
    bool has_obeyed = flight->is_kill_sent && flight->may_have_ended;
    if (flight_is_stopping(flight) && !has_obeyed && flight_now_ms(flight) >= flight->next_kill_ms)
        send_kill(flight);
    if (flight_now_ms(flight) >= flight->next_probe_ms && probe(flight) == FLIGHT_OVER)
        return FLIGHT_OVER;
    bool is_in_doubt = flight->doubt_since_ms != NEVER_MS; /* Then each call may take seconds. */
    if (!is_in_doubt && flight_now_ms(flight) >= flight->next_log_ms)
        copy_log(flight, false);
    flight->next_step_ms = MIN(flight->next_probe_ms, is_in_doubt ? NEVER_MS : flight->next_log_ms);
    return FLIGHT_GOES_ON;
}
