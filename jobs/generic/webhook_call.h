/* webhook_call.h: one attempt at a webhook: the request, and what its reply means. Blocking. */
#pragma once

#include "base/http_client.h"
#include "jobs/generic/webhooks.h"

extern const char *const webhook_methods[]; /* By enum value, ending with NULL. */

bool webhook_call(tide_run *run, const struct webhook *webhook, struct http_client *client,
                  tide_error *err);
