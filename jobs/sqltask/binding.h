/* binding.h: JSON parameters as the values to bind, with no digit lost. Pure. */
#pragma once

#include <jansson.h>

#include "jobs/sqltask/token.h"

/* Start with `SCOPED(binding) binding = {0};`. */
struct binding {
    struct db_value *values;
    char **digits; /* What the values of numbers point to. */
    size_t count;
};

enum binding_target { BIND_FOR_SQLITE, BIND_FOR_MYSQL, BIND_FOR_MARIADB };

/* Texts are borrowed from `params`. Errors are TIDE_INVALID, and quote no value. */
bool binding_fill(struct binding *binding, const struct sql_tokens *tokens, json_t *params,
                  enum binding_target target, tide_error *err);
void binding_drop(struct binding *binding);
