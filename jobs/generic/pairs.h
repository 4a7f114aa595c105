/* pairs.h: names and values from the file, as a command's variables or a webhook's headers.
 * Any thread. */
#pragma once

#include <jansson.h>

#include "base/error.h"

/* Checks that each name is of letters, digits and `name_signs`, and each value a text or a number,
 * and remembers the secrets among them. `map` may be NULL. An error starts with the name. */
bool pairs_accept(json_t *map, const char *name_signs, tide_error *err);
/* If `name` is that of a password, a token or the like, remembers `value` as a secret. */
void pairs_remember_secret(const char *name, const char *value);
/* A value as text, which the caller frees; JSON for anything but a string. */
char *pairs_text(const json_t *value);

struct pairs {
    char **lines; /* Ends with NULL; is NULL while there are none. */
    size_t count;
};

void pairs_add(struct pairs *pairs, char *line); /* Takes over `line`. */
void pairs_drop(struct pairs *pairs);
