/* import.h: `jobs import-xxl`. */
#pragma once

#include "executor/tidemark.h"

struct import_input {
    const char *url;
    bool dry_run, start, keep_executors, overwrite;
    const char *zone, *xxl_version, *scripts;
};
extern const tide_field xxl_import_fields[];

json_t *import_xxl(const tide_env *env, const void *values, tide_error *err);
