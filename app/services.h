/* services.h: the threads on which a daemon calls its modules' `serve`. Main thread only. */
#pragma once

#include "executor/host.h"

struct services;

struct services *services_start(struct host *host, tide_error *err);
/* Gives each a last round, and joins it. Accepts NULL. */
void services_stop(struct services *services);
