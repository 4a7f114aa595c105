/* outbox_config.h: a datasource's `outbox`, which says where its messages go. See docs/outbox.md.
 */
#pragma once

#include "executor/tidemark.h"

struct outbox_config {
    const char *datasource, *url; /* One of them, or the datasource has no outbox. */
    const char *secret, *callback_token;
    enum { CONSUMED_ON_CALLBACK, CONSUMED_ON_REPLY } consumed_on;
    int64_t timeout, answer_timeout; /* Seconds. */
    int64_t max_attempts;
};
extern const tide_field outbox_fields[];

struct datasource;

/* An error starts with the key that is wrong: "outbox.url: ...". */
bool outbox_config_validate(const tide_env *env, const struct outbox_config *config,
                            tide_error *err);
/* As datasource_open, among those that have an outbox. */
struct datasource *outbox_open_source(const tide_env *env, const char *name, tide_error *err);
