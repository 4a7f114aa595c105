/* Requests that arrive together share a commit, as all calls of the journal do. They share their
 * statements too, since on MySQL two round trips each would cost more than all the rest: the first
 * to arrive makes the call, and others may join its party until the turn begins. */
#include "executor/xxl/intake.h"

#include <inttypes.h>
#include <utlist.h>

#include "base/text.h"
#include "executor/env.h"
#include "executor/host.h"
#include "executor/journal.h"
#include "executor/xxl/config.h"
#include "executor/xxl/script.h"
#include "executor/xxl/wire.h"

/* The Java executor's words, which operators know and their scripts match on. */
#define DISCARDED "block strategy effect：Discard Later"
#define COVERED "block strategy effect：Cover Early"
#define REPLACED "change jobhandler or glue type, and terminate the old job thread."

struct guest {
    struct xxl_request *request;
    json_t *reply;
    bool is_answered; /* Under the mutex. */
    struct guest *prev, *next;
};

struct party {
    struct intake *intake;
    const tide_env *env;
    struct guest *guests;
};

struct intake {
    pthread_mutex_t mutex;
    pthread_cond_t answered;
    struct party *open; /* Or NULL. */
};

struct intake *intake_new(void) {
    struct intake *intake = mem_alloc(sizeof *intake);
    sync_init(&intake->mutex, &intake->answered);
    return intake;
}

void intake_free(struct intake *intake) {
    sync_destroy(&intake->mutex, &intake->answered);
    free(intake);
}

/* One request */

/* An admin whose log ids have restarted uses an old id at a new time. While the old run is live the
 * same id and job are a repeat whatever the time. */
static const struct ticket *find_earlier(const struct tickets *known, const struct ticket *new) {
    for (size_t i = 0; i < known->count; i++) {
        const struct ticket *old = &known->all[i];
        if (old->log_id == new->log_id && old->job_id == new->job_id &&
            (old->sent_ms == new->sent_ms || old->stage == TICKET_LIVE))
            return old;
    }
    return NULL;
}

/* A refusal makes the admin retry under a new log id, so a repeat gets one only where the Java
 * executor's would, or where the first did. */
static json_t *answer_repeat(const struct turn *turn, const struct ticket *earlier) {
    const struct run *run = lanes_find_run(turn->lanes, earlier->id);
    if (earlier->stage == TICKET_REFUSED || (run && run->status == RUN_QUEUED))
        return xxl_refusal("repeat trigger job, logId:%" PRId64, earlier->log_id);
    return xxl_ok();
}

/* Whether the job was edited to run something else since the last run in its lane. */
static bool replaces(const struct xxl_request *request, const struct lane *lane) {
    const struct run *last = lane->runs->prev;
    return !text_equal(last->handler, request->run->handler) ||
           (request->script && !script_same_version(last->params, request->run->params));
}

static json_t *admit(struct turn *turn, struct xxl_request *request, int64_t queue_limit) {
    struct lane_rules rules = {.block = request->block, .queue_limit = queue_limit};
    struct lane *lane = lanes_find_for(turn->lanes, request->run);
    if (lane && (replaces(request, lane) || rules.block == BLOCK_COVER_EARLY)) {
        turn_kill_lane(turn, lane, replaces(request, lane) ? REPLACED : COVERED);
        rules.block = BLOCK_SERIAL; /* It waits until the old run has really stopped. */
    }
    struct run *run = TAKE(request->run);
    turn_submit(turn, run, &rules);
    request->ticket.id = run->id;
    if (run_is_live(run))
        return xxl_ok();
    request->ticket.stage = TICKET_REFUSED;
    request->script = NULL;
    return xxl_refusal("%s", rules.block == BLOCK_DISCARD_LATER ? DISCARDED : run->message);
}

/* The party */

static void close_party(struct party *party) {
    LOCKED(&party->intake->mutex);
    if (party->intake->open == party)
        party->intake->open = NULL;
}

static bool admit_party(struct turn *turn, void *arg, tide_error *err) {
    struct party *party = arg;
    close_party(party);
    SCOPED(db_batch) log_ids = {0};
    for (const struct guest *guest = party->guests; guest; guest = guest->next)
        db_batch_add(&log_ids, DB_ARGS(db_int(guest->request->ticket.log_id)));
    SCOPED(tickets) known = {0};
    if (!tickets_find(turn->db, db_batch_args(&log_ids), &known, err))
        return false;
    SCOPED(db_batch) rows = {0};
    for (struct guest *guest = party->guests; guest; guest = guest->next) {
        struct xxl_request *request = guest->request;
        const struct ticket *earlier = find_earlier(&known, &request->ticket);
        tide_error closed;
        if (earlier) {
            guest->reply = answer_repeat(turn, earlier);
        } else if (!turn_accepts(turn, &closed)) {
            guest->reply = xxl_refusal("%s", closed.text);
        } else {
            guest->reply = admit(turn, request, xxl_config_of(party->env)->executor.queue_limit);
            tickets_add(&known, request->ticket);
            tickets_collect(&rows, &request->ticket, env_node(party->env), request->script);
        }
    }
    return tickets_save(turn->db, &rows, err);
}

static void lead(struct party *party) {
    tide_error err;
    bool committed = journal_call(party->env->host->journal, admit_party, party, &err);
    close_party(party); /* The turn may never have come. */
    LOCKED(&party->intake->mutex);
    for (struct guest *guest = party->guests; guest; guest = guest->next) {
        if (!committed) {
            json_decref(guest->reply);
            guest->reply = xxl_refusal("the database did not confirm the run: %s", err.text);
        }
        guest->is_answered = true;
    }
    sync_wake_all(&party->intake->answered);
}

/* Joins the open party and waits for the answer; or opens `own`, and returns false. */
static bool follow(struct intake *intake, struct guest *guest, struct party *own) {
    LOCKED(&intake->mutex);
    bool leads = !intake->open;
    if (leads)
        intake->open = own;
    DL_APPEND(intake->open->guests, guest);
    while (!leads && !guest->is_answered) /* The leader's call is bounded. */
        sync_wait(&intake->answered, &intake->mutex);
    return !leads;
}

json_t *intake_submit(struct intake *intake, const tide_env *env, struct xxl_request *request) {
    struct guest guest = {.request = request};
    struct party own = {intake, env, NULL};
    if (!follow(intake, &guest, &own))
        lead(&own);
    return guest.reply;
}
