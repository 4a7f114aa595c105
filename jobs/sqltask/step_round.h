/* step_round.h: the table tidemark_step_round, which is beside sql_retry_record.
 *
 * A round is one go at a task's steps, over however many attempts. It is open from before the first
 * step until all have committed or none is left in effect; a task that is requeued after that gets
 * a new one. Its markers are keyed by a random token, so that they cannot be taken for those of an
 * earlier round, or of a task with the same id in another database.
 *
 * Whatever writes an open round has first locked the task's row. */
#pragma once

#include "jobs/sqltask/step_plan.h"
#include "jobs/sqltask/steps.h"

extern const char step_round_table_sql[]; /* Creates it if it is absent. */

struct step_round {
    char *token;
    char *sql_params;    /* As they were when it began. */
    char *cancel_reason; /* NULL unless an operator has cancelled the task. */
    int64_t begun_ms;
    int64_t undo_failures; /* Since it began, or was last given up. */
    bool stall_alarmed;
    bool open;
};
void step_round_drop(struct step_round *round); /* For `SCOPED(step_round) round = {0}`. */

/* The task's newest round. `round` stays zero if there is none, or no table. */
bool step_round_find(struct db *db, const struct steps_task *task, struct step_round *round,
                     tide_error *err);
/* Fills a zero `round` with one that is not stored yet. */
bool step_round_prepare(const struct steps_task *task, struct step_round *round, tide_error *err);
bool step_round_insert(struct db *db, const struct steps_task *task, const struct step_round *round,
                       tide_error *err);
/* Stores `undo_failures`, `stall_alarmed` and `open`. */
bool step_round_update(struct db *db, const struct step_round *round, int64_t now_ms,
                       tide_error *err);
bool step_round_cancel(struct db *db, const struct step_round *round, const char *reason,
                       tide_error *err);

/* The steps that a round follows: those that it began with, since some may have committed, but
 * with the task's present compensations if nothing else was edited. */
struct step_plan *step_round_plan(const struct steps_task *task, const struct step_round *round,
                                  tide_error *err);

bool step_rounds_are_kept(struct db *db, const struct datasource *home, bool *kept,
                          tide_error *err);
/* The token and sql_params of up to `limit` rounds that ended before `before_ms`. */
struct db_rows *step_rounds_ended(struct db *db, int64_t before_ms, int64_t limit, tide_error *err);
bool step_rounds_delete(struct db *db, struct db_args tokens, tide_error *err);
