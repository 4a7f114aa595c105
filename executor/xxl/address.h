/* address.h: the URL at which admins are told to call this executor. Blocking; any thread. */
#pragma once

#include "executor/xxl/config.h"

/* `bound` is where it listens, as "http://0.0.0.0:9999". The caller frees the result. */
char *address_to_register(const struct xxl_executor_config *executor, const char *bound,
                          tide_error *err);
