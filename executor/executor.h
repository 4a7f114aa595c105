/* executor.h: the executor as a module: its tables, and the operations on runs. */
#pragma once

#include "executor/tidemark.h"

extern const tide_module executor_module;
