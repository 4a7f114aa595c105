#include "jobs/dingtalk/dingtalk.h"

#include "jobs/dingtalk/config.h"

const tide_module tide_dingtalk_module = {
    .name = "dingtalk",
    .config = TIDE_TABLE(struct dingtalk_file, dingtalk_file_fields),
    .validate = dingtalk_config_validate,
};
