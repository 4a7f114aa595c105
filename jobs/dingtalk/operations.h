/* operations.h: the `sync` commands and their routes. */
#pragma once

#include "executor/tidemark.h"

extern const tide_operation sync_operations[];
