/* schema.h: the history of the executor's tables. */
#pragma once

extern const char *const executor_migrations[];
