/* sqltask.h: SQL tasks, the outbox and the `datasources:` section. See docs/sql-tasks.md. */
#pragma once

#include "executor/tidemark.h"

extern const tide_module tide_sqltask_module;
