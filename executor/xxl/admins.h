/* admins.h: what the threads that call the admins have in common. Blocking; any thread. */
#pragma once

#include "base/http_client.h"
#include "executor/xxl/config.h"

/* Calls the admin at that place in `xxl.executor.admins`. An answer other than success is
 * TIDE_FAILED. Errors start with its URL. */
bool admins_call(struct http_client *client, const struct xxl_config *config, size_t admin,
                 const char *path, const json_t *body, struct cancel *cancel, tide_error *err);

/* The sleep that ends a round of `serve`. It is cut short once a shutdown is waiting for it. */
void admins_rest(const tide_env *env, int64_t ms);
