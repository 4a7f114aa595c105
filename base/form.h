/* form.h: the percent-encoding of URLs and of form bodies. Pure. */
#pragma once

#include <jansson.h>

#include "base/buf.h"

char *form_encode(const char *text); /* The caller frees it. */
/* Appends `name=value`, encoded, after an `&` unless `form` is empty or ends in `?`. */
void form_add(struct buf *form, const char *name, const char *value);
/* Adds each pair of `text` to the object `fields`, as a string; of two with one name the later
 * wins. A bad escape, a NUL or broken UTF-8 is TIDE_INVALID. */
bool form_parse(const char *text, size_t length, json_t *fields, tide_error *err);
/* Decodes one segment of a path, where `+` is itself. The caller frees it. */
char *form_decode_segment(const char *text, size_t length, tide_error *err);
