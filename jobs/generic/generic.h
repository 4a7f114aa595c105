/* generic.h: `noop`, `sleep`, and the file's `commands` and `webhooks`. See docs/handlers.md. */
#pragma once

#include "executor/tidemark.h"

extern const tide_module tide_generic_module;
