/* base64.h: bytes as text, in the standard alphabet, padded, on one line. Pure. */
#pragma once

#include "base/buf.h"

void base64_add(struct buf *out, const void *bytes, size_t length);
