/* retry.h: SqlRetryJobHandler. See docs/sql-tasks.md. */
#pragma once

#include "executor/tidemark.h"

extern const tide_handler sql_retry_handler;
