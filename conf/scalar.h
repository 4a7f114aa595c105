/* scalar.h: what one YAML value means. Any thread. */
#pragma once

#include <jansson.h>

#include "base/error.h"

/* A `plain` (unquoted) value is a null, a boolean or a number only if writing that back gives the
 * same text, so an id such as 007 or a price such as 0.10 is never altered. Anything else is text,
 * with environment variables filled in, or refused if it is `sealed`. */
json_t *scalar_read(const char *text, bool plain, bool sealed, tide_error *err);
