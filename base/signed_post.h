/* signed_post.h: how Tidemark signs what it sends, so that a receiver checks all of it one way. */
#pragma once

#include <stdint.h>

#include "base/error.h"

/* The two header lines, which the caller frees: the time in seconds, and the HMAC-SHA256 of that
 * time, a dot and the body. */
bool signed_post_headers(const char *secret, int64_t now_ms, const char *body, char **timestamp,
                         char **signature, tide_error *err);
