#include "jobs/dingtalk/dingtalk.h"

#include "jobs/dingtalk/check.h"
#include "jobs/dingtalk/config.h"
#include "jobs/dingtalk/forecast.h"
#include "jobs/dingtalk/handler.h"
#include "jobs/dingtalk/init.h"
#include "jobs/dingtalk/schema.h"
#include "jobs/dingtalk/session.h"

static const tide_handler *const handlers[] = {&sheet_sync_handler, NULL};

static const tide_operation operations[] = {
    {
        .command = "sync init",
        .arguments = "url",
        .route = "POST /api/v1/sync/init",
        .role = TIDE_ADMIN,
        .help = "Print a sync's configuration, guessed from its document",
        .input = TIDE_TABLE(struct init_input, init_fields),
        .columns = "yaml",
        .run = init_sync,
    },
    {0},
};

const tide_module tide_dingtalk_module = {
    .name = "dingtalk",
    .handlers = handlers,
    .operations = operations,
    .config = TIDE_TABLE(struct dingtalk_file, dingtalk_file_fields),
    .migrations = dingtalk_migrations,
    .validate = dingtalk_config_validate,
    .start = session_start,
    .stop = session_stop,
    .apply = forecast_apply,
    .check = dingtalk_check,
};
