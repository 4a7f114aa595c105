/* field_help.h: a field table as data, for help texts and forms. Pure. */
#pragma once

#include "base/field.h"

/* A new array of {"name", "type", "required", "default", "min", "max", "choices", "help"}, each
 * with the members that apply. */
json_t *field_describe(const tide_field *fields);
