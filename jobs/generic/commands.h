/* commands.h: the file's `commands`, each a handler that runs a program. */
#pragma once

#include "executor/tidemark.h"

struct command_entry {
    const char *name, *description;
    tide_texts argv;
    json_t *env;
    const char *folder;
    bool idempotent;
};
extern const tide_field command_entry_fields[];

bool commands_declare(const tide_env *env, tide_list commands, tide_catalog *catalog,
                      tide_error *err);
void commands_check(tide_list commands, tide_report *report); /* Runs none of them. */
