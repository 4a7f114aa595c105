#include "jobs/sqltask/outbox_operations.h"

#include <inttypes.h>
#include <strings.h>

#include "base/digest.h"
#include "base/json.h"
#include "base/text.h"
#include "base/time_text.h"
#include "executor/env.h"

enum { REQUEUE_LIMIT = 500, ID_BYTES = 64 * 4 };

#define OUTBOX_FIELD(member) TIDE_FIELD(struct outbox_input, member)
#define DATASOURCE_FIELD \
    OUTBOX_FIELD(datasource), .max = 64, .help = "Optional when only one has an outbox"
#define MESSAGE_ID_FIELD \
    OUTBOX_FIELD(message_id), .required = true, .max = ID_BYTES, .help = "The message"

const tide_field outbox_list_fields[] = {
    {DATASOURCE_FIELD},
    {OUTBOX_FIELD(state), .fallback = "unfinished",
     .choices = (const char *const[]){"unfinished", "waiting", "sent", "consumed", "dead",
                                      "skipped", NULL},
     .help = "Unfinished is waiting, sent or dead"},
    {OUTBOX_FIELD(task_id), .max = ID_BYTES, .help = "Only this task's"},
    {OUTBOX_FIELD(after), .max = INT64_MAX, .help = "Only rows past this id"},
    {OUTBOX_FIELD(limit), .fallback = "50", .min = 1, .max = 500, .help = "At most this many"},
    {0},
};

const tide_field outbox_message_fields[] = {{MESSAGE_ID_FIELD}, {DATASOURCE_FIELD}, {0}};

const tide_field outbox_requeue_fields[] = {
    {OUTBOX_FIELD(message_ids), .format = TIDE_WHOLE, .max = REQUEUE_LIMIT, .help = "The messages"},
    {OUTBOX_FIELD(all_dead), .help = "Every dead message instead"},
    {DATASOURCE_FIELD},
    {0},
};

const tide_field outbox_report_fields[] = {
    {OUTBOX_FIELD(datasource), .required = true, .max = 64, .help = "Where the message came from"},
    {MESSAGE_ID_FIELD},
    {OUTBOX_FIELD(status), .required = true, .max = 64, .help = "2 or consumed; 3 or failed"},
    {OUTBOX_FIELD(reason), .max = 1 << 20, .help = "Why it failed; the first 2,000 bytes are kept"},
    {0},
};

static struct datasource *open_outbox(const tide_env *env, const struct outbox_input *input,
                                      tide_error *err) {
    SCOPED(datasource) *source = outbox_open_source(env, input->datasource, err);
    return source && outbox_store_prepare(source, err) ? TAKE(source) : NULL;
}

/* Looking */

static json_t *brief_of(const struct outbox_message *message) {
    json_t *brief = json_object();
    json_put(brief, "id", json_integer(message->id));
    json_put(brief, "message_id", json_text(message->message_id));
    json_put(brief, "task_id", json_text(message->task_id));
    json_put(brief, "state", json_text(outbox_message_state(message)));
    json_put(brief, "status", json_integer(message->status));
    json_put(brief, "attempts", json_integer(message->attempts));
    json_put(brief, "reason",
             json_text(message->status == MESSAGE_CONSUMED ? NULL : message->reason));
    return brief;
}

static json_t *view(const tide_env *env, struct db *db, int64_t id, bool with_content,
                    tide_error *err) {
    SCOPED(outbox_message) message = {0};
    if (!outbox_store_read(db, id, &message, err))
        return NULL;
    json_auto_t *shown = brief_of(&message);
    bool has_time = message.status <= MESSAGE_SENT && message.due_ms > 0;
    json_put(shown, "due_at",
             has_time ? json_text(time_iso(message.due_ms, env_zone(env)).text) : json_null());
    if (!outbox_store_describe(db, &message, shown, err))
        return NULL;
    if (with_content)
        json_put(shown, "content", json_text(message.content));
    return json_incref(shown);
}

static bool add_counts(struct db *db, json_t *reply, tide_error *err) {
    int64_t waiting = 0, sent = 0, dead = 0;
    if (!outbox_store_count(db, OUTBOX_WAITING, &waiting, err) ||
        !outbox_store_count(db, OUTBOX_SENT, &sent, err) ||
        !outbox_store_count(db, OUTBOX_DEAD, &dead, err))
        return false;
    json_put(reply, "waiting", json_integer(waiting));
    json_put(reply, "sent", json_integer(sent));
    json_put(reply, "dead", json_integer(dead));
    FREED char *summary = mem_format(
        "In all: %" PRId64 " waiting, %" PRId64 " sent, %" PRId64 " dead.", waiting, sent, dead);
    json_put(reply, "summary", json_text(summary));
    return true;
}

json_t *outbox_list(const tide_env *env, const void *values, tide_error *err) {
    const struct outbox_input *input = values;
    SCOPED(datasource) *source = open_outbox(env, input, err);
    SCOPED(db) *db = source ? datasource_acquire(source, err) : NULL;
    struct outbox_filter filter = {input->state, input->task_id,
                                   input->after ? input->after : INT64_MIN, input->limit};
    SCOPED(db_rows) *rows = db ? outbox_store_list(db, &filter, err) : NULL;
    if (!rows)
        return NULL;
    json_auto_t *reply = json_pack("{s[]}", "messages");
    while (db_next(rows)) {
        json_t *shown = view(env, db, db_get_int(rows, 0), false, err);
        if (shown)
            json_push(json_object_get(reply, "messages"), shown);
        else if (err->code != TIDE_NOT_FOUND)
            return NULL;
    }
    return add_counts(db, reply, err) ? json_incref(reply) : NULL;
}

json_t *outbox_show(const tide_env *env, const void *values, tide_error *err) {
    const struct outbox_input *input = values;
    SCOPED(datasource) *source = open_outbox(env, input, err);
    SCOPED(db) *db = source ? datasource_acquire(source, err) : NULL;
    int64_t id = 0;
    return db && outbox_store_find(db, input->message_id, &id, err) ? view(env, db, id, true, err)
                                                                    : NULL;
}

/* Changing */

typedef bool change_rule(struct outbox_message *message, const struct outbox_input *input,
                         int64_t now_ms, tide_error *err);

/* One transaction: a rule is applied to each message, or to none. */
struct change {
    const struct outbox_input *input;
    change_rule *rule;
    tide_texts message_ids; /* With none, a page of the dead ones past `after_id`. */
    int64_t after_id;
    json_t *before, *after; /* Arrays. */
};

static void change_drop(struct change *change) {
    json_decref(change->before);
    json_decref(change->after);
    change->before = change->after = NULL;
}

static bool change_one(struct db *db, struct change *change, int64_t id, tide_error *err) {
    SCOPED(outbox_message) message = {0};
    int64_t now_ms = 0;
    if (!outbox_store_lock(db, id, &message, err) || !db_now_ms(db, &now_ms, err))
        return false;
    json_push(change->before, brief_of(&message));
    if (!change->rule(&message, change->input, now_ms, err))
        return tide_wrap(err, "message \"%s\"", message.message_id ? message.message_id : "");
    json_push(change->after, brief_of(&message));
    return outbox_store_save(db, &message, err);
}

static bool change_all(struct db *db, void *arg, tide_error *err) {
    struct change *change = arg;
    change_drop(change);
    change->before = json_array();
    change->after = json_array();
    for (size_t i = 0; i < change->message_ids.count; i++) {
        int64_t id = 0;
        if (!outbox_store_find(db, change->message_ids.items[i], &id, err) ||
            !change_one(db, change, id, err))
            return false;
    }
    if (change->message_ids.count > 0)
        return true;
    struct outbox_filter dead = {OUTBOX_DEAD, NULL, change->after_id, REQUEUE_LIMIT};
    SCOPED(db_rows) *rows = outbox_store_list(db, &dead, err);
    while (rows && db_next(rows))
        if (!change_one(db, change, db_get_int(rows, 0), err))
            return false;
    return rows != NULL;
}

/* A receiver's callbacks are traffic, and are kept off the audit record. */
static bool commit_change(const tide_env *env, const struct datasource *source,
                          struct change *change, tide_error *err) {
    if (!db_transact(source->pool, source->cancel, change_all, change, err))
        return false;
    FREED char *subject = mem_format("outbox:%s", source->name);
    return env_caller_is_guest(env) || json_array_size(change->after) == 0 ||
           tide_audit(env, subject, change->before, change->after, err);
}

static json_t *change_named(const tide_env *env, const struct outbox_input *input,
                            change_rule *rule, tide_error *err) {
    const char *message_ids[] = {input->message_id, NULL};
    SCOPED(change) named = {input, rule, .message_ids = {1, message_ids}};
    SCOPED(datasource) *source = open_outbox(env, input, err);
    if (!source || !commit_change(env, source, &named, err))
        return NULL;
    json_t *message = json_array_get(named.after, 0);
    if (text_equal(json_get_text(message, "state"), "dead") &&
        !outbox_store_announce(env, source, err))
        return NULL;
    return json_incref(message);
}

static bool requeue(struct outbox_message *message, UNUSED const struct outbox_input *input,
                    UNUSED int64_t now_ms, tide_error *err) {
    return outbox_message_requeue(message, err);
}

json_t *outbox_requeue(const tide_env *env, const void *values, tide_error *err) {
    const struct outbox_input *input = values;
    if (input->all_dead == (input->message_ids.count > 0)) {
        tide_fail(err, TIDE_INVALID, "give either message ids or --all-dead");
        return NULL;
    }
    SCOPED(datasource) *source = open_outbox(env, input, err);
    if (!source)
        return NULL;
    SCOPED(change) change = {input, requeue, input->message_ids, .after_id = INT64_MIN};
    size_t total = 0, page = 0;
    do {
        if (!commit_change(env, source, &change, err)) {
            if (total > 0)
                tide_wrap(err, "after %zu were requeued", total);
            return NULL;
        }
        total += page = json_array_size(change.after);
        change.after_id =
            json_integer_value(json_object_get(json_array_get(change.after, page - 1), "id"));
    } while (input->all_dead && page == REQUEUE_LIMIT);
    return json_pack("{sI}", "requeued", (json_int_t)total);
}

static bool skip(struct outbox_message *message, UNUSED const struct outbox_input *input,
                 int64_t now_ms, tide_error *err) {
    return outbox_message_skip(message, now_ms, err);
}

json_t *outbox_skip(const tide_env *env, const void *input, tide_error *err) {
    return change_named(env, input, skip, err);
}

static bool says(const char *status, const char *number, const char *word) {
    return text_equal(status, number) || strcasecmp(status, word) == 0;
}

static bool report(struct outbox_message *message, const struct outbox_input *input,
                   UNUSED int64_t now_ms, tide_error *err) {
    return outbox_message_report(message, says(input->status, "2", "consumed"), input->reason, err);
}

json_t *outbox_report(const tide_env *env, const void *values, tide_error *err) {
    const struct outbox_input *input = values;
    if (says(input->status, "2", "consumed") || says(input->status, "3", "failed"))
        return change_named(env, input, report, err);
    tide_fail(err, TIDE_INVALID, "status: must be 2 (consumed) or 3 (failed)");
    return NULL;
}

bool outbox_admits_receiver(const tide_env *env, const json_t *variables, const char *token) {
    tide_error unknown;
    const struct datasource_config *config =
        sqltask_config_find(env, json_get_text(variables, "datasource"), &unknown);
    return config && config->outbox.callback_token &&
           digest_same_secret(token, config->outbox.callback_token);
}
