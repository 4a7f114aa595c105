/* outbox_operations.h: the `outbox` commands and routes, and the receivers' callback. */
#pragma once

#include "jobs/sqltask/outbox_store.h"

/* Each operation's table fills the part that it needs. */
struct outbox_input {
    const char *datasource, *message_id, *task_id;
    enum outbox_state state;
    int64_t after, limit;
    tide_texts message_ids;
    bool all_dead;
    const char *status, *reason;
};
extern const tide_field outbox_list_fields[], outbox_message_fields[], outbox_requeue_fields[],
    outbox_report_fields[];

json_t *outbox_list(const tide_env *env, const void *values, tide_error *err);
json_t *outbox_show(const tide_env *env, const void *values, tide_error *err);
json_t *outbox_requeue(const tide_env *env, const void *values, tide_error *err);
json_t *outbox_skip(const tide_env *env, const void *input, tide_error *err);
json_t *outbox_report(const tide_env *env, const void *values, tide_error *err);
/* Whether `token` is the callback token of the datasource that the path names. */
bool outbox_admits_receiver(const tide_env *env, const json_t *variables, const char *token);
