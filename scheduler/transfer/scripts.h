/* scripts.h: the code of xxl-job's GLUE jobs. It never enters the store: such a job names a script,
 * and only the configuration file says what that is. Blocking. */
#pragma once

#include "executor/xxl/config.h"
#include "scheduler/transfer/source.h"

bool scripts_has_one(const struct source_job *job);
char *scripts_name(const struct source_job *job); /* The caller frees it. */

/* Notes what the configuration lacks for that job's script, or has otherwise. */
void scripts_review(const struct xxl_config *config, const struct source_job *job, json_t *notes);

/* Writes each script into `folder`, with the section that names them. A script that is there
 * already is never replaced; if it differs, that is noted. */
bool scripts_write(const struct source *source, const char *folder, json_t *notes, tide_error *err);
