/* doors.h: serves the modules' doors (executor/door.h). Loop thread only. */
#pragma once

#include "base/http_server.h"
#include "executor/host.h"

struct doors;

/* Listens for those that have a port of their own. */
struct doors *doors_open(uv_loop_t *loop, struct host *host, tide_error *err);
/* True if a door claims this request, which came to the API's port; it will then answer it. */
bool doors_take(struct doors *doors, struct http_request *request);
/* For that port's server: how large a body the door that claims this request takes, or 0. */
size_t doors_body_allowance(struct doors *doors, const struct http_request *head);
/* Stops listening and frees it. Run the loop until it ends. Accepts NULL. */
void doors_close(struct doors *doors);
