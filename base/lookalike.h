/* lookalike.h: characters that an input method or a paste leaves in place of ASCII ones. Pure. */
#pragma once

#include "base/error.h"

/* Fails with TIDE_INVALID, giving the name and position of the first lookalike in `text`. */
bool lookalike_check(const char *text, tide_error *err);
/* A copy, which the caller frees, with each lookalike replaced by what it stands for. */
char *lookalike_replace(const char *text);
