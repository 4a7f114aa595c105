#include "jobs/dingtalk/dingtalk.h"

#include "jobs/dingtalk/config.h"
#include "jobs/dingtalk/schema.h"
#include "jobs/dingtalk/session.h"

const tide_module tide_dingtalk_module = {
    .name = "dingtalk",
    .config = TIDE_TABLE(struct dingtalk_file, dingtalk_file_fields),
    .migrations = dingtalk_migrations,
    .validate = dingtalk_config_validate,
    .start = session_start,
    .stop = session_stop,
};
