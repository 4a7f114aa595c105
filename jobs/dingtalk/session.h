/* session.h: what one process's calls to DingTalk share: connections, the token and the pace.
 * It is the module's state. Any thread. */
#pragma once

#include "base/http_client.h"
#include "executor/tidemark.h"

void *session_start(const tide_env *env);
void session_stop(void *state);

struct http_client *session_http(const tide_env *env);

/* A copy of the configured app's token, or NULL if there is none that is good for a while. */
char *session_token(const tide_env *env);
void session_keep_token(const tide_env *env, const char *token, int64_t life_ms);
void session_forget_token(const tide_env *env, const char *token); /* Unless it was replaced. */

/* Waits until a call about `document` may be made, and takes that turn. */
bool session_await_turn(const tide_env *env, const char *document, tide_error *err);
/* Gives nobody a turn for this long. */
void session_hold(const tide_env *env, int64_t ms);
