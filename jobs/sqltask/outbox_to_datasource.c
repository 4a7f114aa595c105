/* A message's statement, committed together with a row of the destination's inbox: exactly once. */
#include <string.h>

#include "base/digest.h"
#include "base/json.h"
#include "base/text.h"
#include "jobs/sqltask/outbox_destination.h"
#include "jobs/sqltask/outbox_store.h"
#include "jobs/sqltask/statement.h"

struct link {
    const struct datasource *source;
    struct datasource *target;
};

/* What the inbox keeps of a message, to tell a repeat from another message with the same id. */
struct receipt {
    const char *message_id, *source;
    struct digest content;
};

static void *open_link(const tide_env *env, const struct datasource *source, tide_error *err) {
    SCOPED(datasource) *target = datasource_open(env, source->config->outbox.datasource, err);
    if (!target || !outbox_ensure_table(target, "tidemark_inbox", OUTBOX_INBOX_TABLE, err))
        return NULL;
    struct link *link = mem_alloc(sizeof *link);
    *link = (struct link){source, TAKE(target)};
    return link;
}

static void close_link(void *arg) {
    struct link *link = arg;
    datasource_close(link->target);
    free(link);
}

static int64_t patience_ms(const void *arg) {
    const struct link *link = arg;
    return link->target->config->statement_timeout * SECOND_MS;
}

static json_t *read_content(const char *text, tide_error *err) {
    json_auto_t *content = statement_read_json(text, err);
    size_t known = json_object_get(content, "params") ? 2 : 1;
    if (json_get_text(content, "sql") && json_object_size(content) == known)
        return json_incref(content);
    if (content)
        tide_fail(err, TIDE_INVALID, "must be {\"sql\": \"...\", \"params\": [...]}");
    tide_wrap(err, "message_content");
    return NULL;
}

static enum delivery classify(const tide_error *err) {
    if (err->code == TIDE_BUSY)
        return DELIVERY_POSTPONED;
    return datasource_error_is_passing(err) ? DELIVERY_UNREACHABLE : DELIVERY_FAILED;
}

static bool write_receipt(struct db *db, const struct receipt *receipt, tide_error *err) {
    return db_exec(db,
                   "INSERT INTO tidemark_inbox (message_id, source, content_sha256, applied_at) "
                   "VALUES (?, ?, ?, NOW())",
                   DB_ARGS(db_text(receipt->message_id), db_text(receipt->source),
                           db_text(receipt->content.hex)),
                   err) >= 0;
}

static enum delivery compare_receipt(struct db *db, const struct receipt *receipt,
                                     tide_error *err) {
    db_rollback(db);
    SCOPED(db_rows) *rows =
        db_query(db, "SELECT source, content_sha256 FROM tidemark_inbox WHERE message_id = ?",
                 DB_ARGS(db_text(receipt->message_id)), err);
    if (!rows)
        return classify(err);
    if (!db_next(rows))
        return DELIVERY_POSTPONED; /* Somebody has just deleted it. */
    if (text_equal(db_get_text(rows, 0), receipt->source) &&
        text_equal(db_get_text(rows, 1), receipt->content.hex)) {
        tide_fail(err, TIDE_OK, "the inbox shows that it was applied before");
        return DELIVERY_CONSUMED;
    }
    tide_fail(err, TIDE_CONFLICT, "another message with this message_id, from \"%s\", was applied",
              db_get_text(rows, 0));
    return DELIVERY_REFUSED;
}

/* Whoever writes the receipt first holds its key, so a rival waits and then finds it. */
static enum delivery apply(const struct datasource *target, const struct receipt *receipt,
                           json_t *content, bool *is_duplicate, tide_error *err) {
    SCOPED(db) *db = datasource_acquire(target, err);
    if (!db || !db_begin(db, err))
        return classify(err);
    if (!write_receipt(db, receipt, err))
        return err->code == TIDE_CONFLICT ? compare_receipt(db, receipt, err) : classify(err);
    int64_t matched = 1;
    enum statement_outcome outcome =
        *is_duplicate ? STATEMENT_DONE
                      : statement_run(target, db, json_get_text(content, "sql"),
                                      json_object_get(content, "params"), &matched, err);
    *is_duplicate = outcome == STATEMENT_DUPLICATE;
    if (outcome != STATEMENT_DONE)
        return outcome == STATEMENT_REFUSED ? DELIVERY_REFUSED : classify(err);
    if (matched == 0) {
        tide_fail(err, TIDE_FAILED, "the statement matched no row");
        if (target->config->require_rows)
            return DELIVERY_FAILED;
    }
    if (db_commit(db, err))
        return DELIVERY_CONSUMED;
    /* A COMMIT that timed out may have worked, and only the next try can tell. */
    return err->code == TIDE_TIMED_OUT ? DELIVERY_POSTPONED : classify(err);
}

static enum delivery deliver(void *arg, const struct outbox_message *message, tide_error *err) {
    const struct link *link = arg;
    json_auto_t *content = read_content(message->content, err);
    if (!content)
        return DELIVERY_REFUSED;
    struct receipt receipt = {.message_id = message->message_id, .source = link->source->name};
    if (!digest_hash(DIGEST_SHA256, message->content, strlen(message->content), &receipt.content,
                     err))
        return DELIVERY_UNREACHABLE;
    bool is_duplicate = false;
    enum delivery delivery = apply(link->target, &receipt, content, &is_duplicate, err);
    if (!is_duplicate)
        return delivery;
    /* The work was done before. That rolled the receipt back, so write it alone. */
    tide_wrap(err, "counted as done");
    return apply(link->target, &receipt, content, &is_duplicate, err);
}

const struct outbox_destination outbox_to_datasource = {
    .open = open_link, .close = close_link, .patience_ms = patience_ms, .deliver = deliver};
