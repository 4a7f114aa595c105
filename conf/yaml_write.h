/* yaml_write.h: JSON values as YAML that people can read and edit. Pure. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* `root` is an object. The caller frees the text. */
char *yaml_write(json_t *root);
/* Whether yaml_json_read would get `root` back. It would not for a number with an exponent, a key
 * `<<` or one of over 1,024 characters, or values too deep. */
bool yaml_can_write(json_t *root);
