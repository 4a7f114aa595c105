/* node.h: the names under which processes appear in job_log. Blocking. */
#pragma once

#include "executor/settings.h"

/* This daemon's name, which is kept in data_dir. Fails if another daemon has that folder, or the
 * same SQLite file. The caller frees it. */
char *node_claim(const struct settings *settings, tide_error *err);
/* The name of a foreground process. The caller frees it. */
char *node_foreground_name(void);
