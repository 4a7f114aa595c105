/* config.h: the `datasources:` section. See docs/datasources.md. */
#pragma once

#include "executor/tidemark.h"
#include "jobs/sqltask/outbox_config.h"
#include "sql/db.h"

struct datasource_config {
    const char *name, *url;
    enum { DUPLICATES_SUCCEED, DUPLICATES_FAIL } duplicates;
    bool require_rows;
    int64_t statement_timeout; /* Seconds; at least 2. */
    int64_t connections;
    const char *zone;  /* SQLite only. */
    bool foreign_keys; /* SQLite only. */
    struct outbox_config outbox;
};

/* What tide_config returns. */
struct sqltask_file {
    tide_list datasources; /* Of struct datasource_config. */
};
extern const tide_field sqltask_file_fields[];

bool sqltask_config_validate(const tide_env *env, tide_error *err);
/* NULL or "" is the only one that there is. An unknown name is TIDE_INVALID. */
const struct datasource_config *sqltask_config_find(const tide_env *env, const char *name,
                                                    tide_error *err);
/* Connects to nothing. An error starts with the key that is wrong. */
struct db_pool *sqltask_config_new_pool(const tide_env *env, const struct datasource_config *config,
                                        tide_error *err);
