/* xxl.h: the modules that have the `xxl` section, and make a daemon an executor under xxl-job.
 *
 *     admin ─▶ endpoint ─▶ request ─▶ intake ─▶ a run like any other, and its ticket
 *           ◀─ log_page, results ◀─────────────────────────────────────────────┘
 *           ◀─ registry                                                                    */
#pragma once

#include "executor/tidemark.h"

extern const tide_module xxl_module;
/* A module of its own for the sake of its thread: an admin that is slow to take a registration
 * must not hold up results, nor the reverse. */
extern const tide_module xxl_registry_module;
