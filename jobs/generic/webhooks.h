/* webhooks.h: the file's `webhooks`, each a handler that makes one HTTP call. The module's state
 * must be an http_client. */
#pragma once

#include "executor/tidemark.h"

struct webhook {
    const char *name, *description;
    const char *url;
    enum { WEBHOOK_POST, WEBHOOK_GET, WEBHOOK_PUT, WEBHOOK_PATCH, WEBHOOK_DELETE } method;
    json_t *headers;
    int64_t timeout;
    bool idempotent;
};
extern const tide_field webhook_fields[];

bool webhooks_declare(const tide_env *env, tide_list webhooks, tide_catalog *catalog,
                      tide_error *err);
void webhooks_check(tide_list webhooks, tide_report *report); /* Calls none of them. */
