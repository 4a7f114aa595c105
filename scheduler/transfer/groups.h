/* groups.h: xxl-job's groups of executors, as they are here. Pure. */
#pragma once

#include "executor/xxl/config.h"
#include "scheduler/transfer/source.h"

/* The `executor` of that group's jobs. The caller frees it. */
char *groups_name(const struct source *source, int64_t id);

/* A new array of its hand-entered addresses; empty if its executors register. Notes those that
 * cannot be used, and what the configuration needs for the group. */
json_t *groups_addresses(const struct source_group *group, const char *name,
                         const struct xxl_config *config, json_t *notes);
