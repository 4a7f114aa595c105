/* attempts.h: the record of what a run did with each task: its result, its log, its alarms, and
 * the table sql_task_attempt. That is in Tidemark's own data database, so that an application's
 * needs no second table. Any thread. */
#pragma once

#include "jobs/sqltask/task.h"

struct attempts;
struct attempts *attempts_new(tide_run *run, const struct datasource *source);
void attempts_free(struct attempts *attempts);
DEFINE_DROP(attempts, attempts_free)

/* Call it once the outcome has committed. `task` is as it was before. `message` may be NULL. */
void attempts_add(struct attempts *attempts, const struct sql_task *task, enum task_outcome outcome,
                  const char *message);
/* Saves what has been added, if there is much of it or it has waited a moment. */
void attempts_save_some(struct attempts *attempts);
/* Saves the rest and fills the run's result. False if a task went dead. */
bool attempts_finish(struct attempts *attempts, tide_error *err);

/* A new array of the latest attempts at a task, oldest first. */
json_t *attempts_list(const tide_env *env, const char *datasource, const char *task_id,
                      tide_error *err);
