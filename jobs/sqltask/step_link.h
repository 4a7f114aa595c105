/* step_link.h: a connection to the datasource that a step names, and running steps on it. */
#pragma once

#include "jobs/sqltask/datasource.h"
#include "jobs/sqltask/step_plan.h"

/* Start with `SCOPED(step_link) link = {0};`. Hold one at a time: pools are bounded. */
struct step_link {
    struct datasource *source;
    struct db *db;
};

/* An unknown name is TIDE_INVALID. Any other failure is one that passes. */
bool step_link_open(struct step_link *link, const tide_env *env, const char *datasource,
                    tide_error *err);
void step_link_drop(struct step_link *link); /* Rolls back what is open. */

/* Puts "step 2 (bank)" before the error, for the step at `index`. Returns false. */
bool step_blame(const struct step_plan *plan, size_t index, tide_error *err);

/* Runs `count` steps from `first` in the open transaction, adding to `*matched`. A refusal, which
 * no further attempt should follow, is TIDE_INVALID. Errors name the step. */
bool step_link_run(const struct step_link *link, const struct step_plan *plan, size_t first,
                   size_t count, int64_t *matched, tide_error *err);
/* Runs the compensation of a step that changed rows, in the open transaction. */
bool step_link_compensate(const struct step_link *link, const struct step *step, tide_error *err);
/* Checks both statements of a step without running them. A refusal is TIDE_INVALID. */
bool step_link_check(const struct step_link *link, const struct step *step, tide_error *err);
