/* config.h: the `xxl` section, which serves both directions: as an executor, and as the admin.
 * Pure. */
#pragma once

#include "executor/tidemark.h"

/* The kinds of script, as the file names them and as xxl-job's `glueType` does. Both end with NULL.
 */
enum xxl_glue { GLUE_SHELL, GLUE_PYTHON, GLUE_PYTHON2, GLUE_PHP, GLUE_NODE, GLUE_POWERSHELL };
extern const char *const xxl_glue_names[];
extern const char *const xxl_glue_types[];

enum {
    XXL_MOST_ADMINS = 16,
    XXL_APPNAME_LIMIT = 64,
    XXL_ADDRESS_LIMIT = 255,
    XXL_SCRIPT_LIMIT = 512 << 10
};

struct xxl_executor_config {
    const char *listen; /* NULL: this is no executor. */
    const char *address, *appname;
    tide_texts admins, scripts;
    int64_t queue_limit;
};

struct xxl_group {
    const char *name;
    tide_texts addresses;
    const char *access_token;
};

struct xxl_script {
    const char *name;
    enum xxl_glue type;
    const char *source, *file;
};

struct xxl_config {
    const char *access_token;
    struct xxl_executor_config executor;
    bool accept_executors;
    tide_list groups, scripts;
};

struct xxl_section {
    struct xxl_config xxl;
};
extern const tide_field xxl_section_fields[];

const struct xxl_config *xxl_config_of(const tide_env *env); /* With any module's `env`. */
bool xxl_config_validate(const tide_env *env, tide_error *err);

const struct xxl_group *xxl_find_group(const struct xxl_config *config, const char *name);
const struct xxl_script *xxl_find_script(const struct xxl_config *config, const char *name);
/* The token that the executors of a group and this admin share. */
const char *xxl_token_of(const struct xxl_config *config, const char *group);
bool xxl_allows_script(const struct xxl_config *config, enum xxl_glue type);
