/* handler.h: DingTalkSheetSyncJobHandler, which takes one batch through its stages. */
#pragma once

#include "jobs/dingtalk/batch.h"
#include "jobs/dingtalk/config.h"

extern const tide_handler sheet_sync_handler;

/* Loads a batch that can be replayed, and returns its sync. */
const struct sync *sheet_sync_find_origin(const tide_env *env, int64_t id, struct batch *origin,
                                          tide_error *err);
