/* script.h: the scripts that an admin sends with its runs, which xxl-job calls GLUE.
 *
 * Each allowed type is a handler, named as the protocol names it: GLUE_SHELL. The text is no
 * parameter, which any trigger could give: it is read from the run's ticket. */
#pragma once

#include "executor/tidemark.h"

/* As a module's hooks. */
bool script_declare(const tide_env *env, tide_catalog *catalog, tide_error *err);
void script_check(const tide_env *env, tide_report *report);

bool script_is_handler(const tide_handler *handler);
json_t *script_params(const char *argument, int64_t version);
bool script_same_version(const char *params, const char *other_params); /* As they are stored. */

/* Deletes the files that a crash left. Only while this daemon executes nothing. */
void script_clear_files(const tide_env *env);
