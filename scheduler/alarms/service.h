/* service.h: the daemon's side of delivery: a courier for each channel, and the heartbeat. */
#pragma once

#include "base/http_client.h"
#include "executor/tidemark.h"

/* The module's hooks of the same names. */
void *alarms_start(const tide_env *env);
void alarms_stop(void *state);
bool alarms_apply(const tide_env *env, tide_error *err);
void alarms_serve(const tide_env *env);

struct http_client *alarms_http(const tide_env *env); /* Any thread. */
