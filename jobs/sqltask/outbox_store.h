/* outbox_store.h: the application's local_message, and our tidemark_outbox beside it. Blocking.
 *
 * Ours has a row for each message that was taken up and is not yet consumed. That row is changed
 * only under the lock on the message's own. */
#pragma once

#include "jobs/sqltask/datasource.h"
#include "jobs/sqltask/outbox_message.h"

#define OUTBOX_STATE_TABLE                                                                  \
    "CREATE TABLE IF NOT EXISTS tidemark_outbox (id {id}, due_ms BIGINT NOT NULL, "         \
    "sender_host VARCHAR(80) NOT NULL, sender_pid BIGINT NOT NULL, "                        \
    "sender_ticks BIGINT NOT NULL, skipped TINYINT NOT NULL, owes_alarm TINYINT NOT NULL, " \
    "reason {text}) {table}"
#define OUTBOX_INBOX_TABLE                                                                        \
    "CREATE TABLE IF NOT EXISTS tidemark_inbox (message_id VARCHAR(64) NOT NULL PRIMARY KEY, "    \
    "source VARCHAR(64) NOT NULL, content_sha256 CHAR(64) NOT NULL, applied_at {time} NOT NULL) " \
    "{table}"

/* Needs the right to create tables only if it is absent. */
bool outbox_ensure_table(const struct datasource *source, const char *name, const char *create,
                         tide_error *err);
/* Before anything below: local_message must be there, and ours is created. */
bool outbox_store_prepare(const struct datasource *source, tide_error *err);

/* One message */

/* These fail as TIDE_NOT_FOUND. Reading replaces what `message` held. */
bool outbox_store_find(struct db *db, const char *message_id, int64_t *id, tide_error *err);
bool outbox_store_read(struct db *db, int64_t id, struct outbox_message *message, tide_error *err);
/* Reads it in a transaction, in which it may then be saved. */
bool outbox_store_lock(struct db *db, int64_t id, struct outbox_message *message, tide_error *err);
bool outbox_store_save(struct db *db, const struct outbox_message *message, tide_error *err);
/* Adds what only people ask for to the object `shown`: create_time, update_time and held_by, which
 * is the earlier message of its task that it waits for. */
bool outbox_store_describe(struct db *db, const struct outbox_message *message, json_t *shown,
                           tide_error *err);

/* Many */

/* Rows of (id, a number that those of one task share): messages that are due, with nothing before
 * them in their task that is not. Every task's first comes before any task's second. */
struct db_rows *outbox_store_due(struct db *db, int64_t limit, tide_error *err);

enum outbox_state {
    OUTBOX_UNFINISHED, /* Waiting, sent or dead. */
    OUTBOX_WAITING,
    OUTBOX_SENT,
    OUTBOX_CONSUMED,
    OUTBOX_DEAD,
    OUTBOX_SKIPPED,
};

struct outbox_filter {
    enum outbox_state state;
    const char *task_id; /* NULL for all. */
    int64_t after_id, limit;
};

/* Rows of (id), ascending. */
struct db_rows *outbox_store_list(struct db *db, const struct outbox_filter *filter,
                                  tide_error *err);
bool outbox_store_count(struct db *db, enum outbox_state state, int64_t *count, tide_error *err);

/* Frees the claims of processes that have provably ended, and forgets messages that others have
 * deleted or marked as consumed. */
bool outbox_store_tidy(const struct datasource *source, const struct process *self,
                       tide_error *err);
/* Raises the alarms that dead messages owe. A crash may repeat one. */
bool outbox_store_announce(const tide_env *env, const struct datasource *source, tide_error *err);
