/* yaml_json.h: one YAML document as JSON values. Any thread. */
#pragma once

#include <jansson.h>

#include "base/buf.h"

/* A request may not read the environment, which holds the daemon's secrets. */
enum yaml_origin { YAML_FROM_CONFIGURATION, YAML_FROM_REQUEST };

/* Returns an object, empty for an empty document. On failure sets `line`, counted from 1. */
json_t *yaml_json_read(const struct buf *text, enum yaml_origin origin, size_t *line,
                       tide_error *err);
/* The line of the deepest value whose path starts `message` ("jobs[2].cron: ..."), or 0. Lines are
 * wanted only for errors, so they are found by reading again rather than kept for every value. */
size_t yaml_json_line_of(const struct buf *text, const char *message);
