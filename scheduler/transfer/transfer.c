#include "scheduler/transfer/transfer.h"

#include "scheduler/transfer/import.h"
#include "scheduler/transfer/import_store.h"
#include "scheduler/transfer/yaml_jobs.h"

#define CHANGE_COLUMNS "changes: job change field stored file"

/* The routes are not under /jobs, where `export` would hide a job of that name. */
static const tide_operation operations[] = {
    {.command = "jobs export",
     .route = "GET /api/v1/definitions",
     .role = TIDE_VIEWER,
     .help = "Write every job as YAML",
     .columns = "yaml",
     .run = yaml_jobs_export},
    {.command = "jobs diff",
     .arguments = "file",
     .route = "POST /api/v1/definitions/diff",
     .role = TIDE_OPERATOR,
     .help = "Compare the jobs with a YAML file, and exit with 1 if they differ",
     .input = TIDE_TABLE(struct yaml_input, yaml_diff_fields),
     .columns = CHANGE_COLUMNS,
     .run = yaml_jobs_diff},
    {.command = "jobs apply",
     .arguments = "file",
     .route = "POST /api/v1/definitions/apply",
     .role = TIDE_ADMIN,
     .help = "Make the jobs that a YAML file names as it says, all or none",
     .input = TIDE_TABLE(struct yaml_input, yaml_apply_fields),
     .columns = CHANGE_COLUMNS,
     .run = yaml_jobs_apply},
    /* No route: it carries a password and destinations, and writes files. */
    {.command = "jobs import-xxl",
     .arguments = "url",
     .role = TIDE_ADMIN,
     .help = "Copy the groups and jobs of an xxl-job admin's database, paused unless asked",
     .input = TIDE_TABLE(struct import_input, xxl_import_fields),
     .columns = "jobs: xxl_id name change paused executor handler schedule; notes: about kind note",
     .run = import_xxl},
    {0},
};

const tide_module transfer_module = {
    .name = "transfer",
    .operations = operations,
    .migrations = import_migrations,
    .core_tables = true,
};
