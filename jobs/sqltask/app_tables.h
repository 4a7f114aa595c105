/* app_tables.h: the tables in which an application hands over work. One that exists is never
 * altered: what is wrong with it is only reported. */
#pragma once

#include "executor/tidemark.h"

struct app_tables_input {
    const char *datasource;
};
extern const tide_field app_tables_fields[];

json_t *app_tables_init(const tide_env *env, const void *values, tide_error *err); /* `sql init` */
void app_tables_check(const tide_env *env, tide_report *report); /* The module's `check`. */
