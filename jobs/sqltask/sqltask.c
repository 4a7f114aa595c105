#include "jobs/sqltask/sqltask.h"

#include "jobs/sqltask/datasource.h"

static const tide_handler *const handlers[] = {
    NULL,
};

static const tide_operation operations[] = {
    {0},
};

const tide_module tide_sqltask_module = {
    .name = "sqltask",
    .handlers = handlers,
    .operations = operations,
    .config = TIDE_TABLE(struct sqltask_file, sqltask_file_fields),
    .validate = sqltask_config_validate,
    .start = datasources_start,
    .stop = datasources_stop,
};
