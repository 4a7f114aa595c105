/* override_operations.h: overrides as a module: the file's `profiles`, and the operations. */
#pragma once

#include "executor/tidemark.h"

extern const tide_module override_module;
