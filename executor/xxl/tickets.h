/* tickets.h: the table xxl_ticket, a row for each run that an admin has sent. It ties the admin's
 * log id to our run, and remembers that the admin is owed a result. Blocking; writes belong inside
 * a turn. */
#pragma once

#include "executor/run.h"
#include "sql/bulk.h"

extern const char *const tickets_migrations[];

/* Part of the stored format. */
enum ticket_stage { TICKET_LIVE, TICKET_OWED, TICKET_REPORTED, TICKET_REFUSED };
/* For retention: true of a row of job_log unless an admin has yet to hear how its run ended. */
#define TICKET_IS_SETTLED \
    "NOT EXISTS (SELECT 1 FROM xxl_ticket t WHERE t.id = job_log.first_id AND t.stage < 2)"

struct ticket {
    int64_t id; /* Of the run's first attempt. */
    int64_t log_id, job_id;
    int64_t sent_ms; /* The admin's `logDateTime`, as it gave it. */
    enum ticket_stage stage;
};

struct tickets {
    struct ticket *all;
    size_t count;
};
void tickets_add(struct tickets *tickets, struct ticket ticket);
void tickets_drop(struct tickets *tickets);

/* Adds those that have one of `log_ids`, oldest first for each. */
bool tickets_find(struct db *db, struct db_args log_ids, struct tickets *found, tide_error *err);

/* Adds a row to `rows`, for tickets_save. `node` is to send the result; `script` may be NULL. */
void tickets_collect(struct db_batch *rows, const struct ticket *ticket, const char *node,
                     const char *script);
bool tickets_save(struct db *db, const struct db_batch *rows, tide_error *err);
/* The script that came with a run, which the caller frees. TIDE_NOT_FOUND if none did. */
char *tickets_script(struct db *db, int64_t id, tide_error *err);

/* Makes a result owed for each run on the `next_unsaved` list that has ended for good. */
bool tickets_note_ends(struct db *db, const struct run *unsaved, tide_error *err);

/* A result that is owed. Its texts last only for the visit. */
struct owed {
    struct ticket ticket;
    const char *status, *message, *result;
    bool began;
};
/* Visits up to `limit` of those that `node` is to send, oldest first, while `visit` returns true.
 */
bool tickets_each_owed(struct db *db, const char *node, int64_t limit,
                       bool (*visit)(const struct owed *owed, void *arg), void *arg,
                       tide_error *err);
bool tickets_settle(struct db *db, struct db_args ids, tide_error *err);

/* An orphan is a result that is owed by no node that has a lease. */
bool tickets_count_orphans(struct db *db, int64_t *count, tide_error *err);
bool tickets_adopt_orphans(struct db *db, const char *node, tide_error *err);
/* Leaves to the other nodes whatever `node` was to send. */
bool tickets_disown(struct db *db, const char *node, tide_error *err);
