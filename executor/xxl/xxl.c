#include "executor/xxl/xxl.h"

#include "executor/xxl/config.h"

const tide_module xxl_module = {
    .name = "xxl",
    .config = TIDE_TABLE(struct xxl_section, xxl_section_fields),
    .validate = xxl_config_validate,
};
