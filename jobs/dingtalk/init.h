/* init.h: `tidemark sync init`, which prints a sync's configuration, guessed from its document. */
#pragma once

#include "executor/tidemark.h"

struct init_input {
    const char *url;
    const char *name;
    tide_texts sheets;
};
extern const tide_field init_fields[];

/* The link only names a document: every call goes to the configured `base_url`. */
json_t *init_sync(const tide_env *env, const void *arg, tide_error *err);
