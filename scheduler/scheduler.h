/* scheduler.h: the scheduler as a module: its table, its configuration and the operations on jobs.
 */
#pragma once

#include "executor/tidemark.h"

extern const tide_module scheduler_module;
