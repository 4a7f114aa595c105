/* modules.h: looking things up in a program's modules. Pure; any thread. */
#pragma once

#include "executor/tidemark.h"

struct modules {
    const tide_module *const *all;
    size_t count;
};

/* Refuses a program whose tables are at odds: two things of one name, an operation with no role. */
bool modules_check(struct modules modules, tide_error *err);

size_t modules_index_of(struct modules modules, const tide_module *module); /* It must be there. */
