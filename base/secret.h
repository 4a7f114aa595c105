/* secret.h: the last guard against a secret in a log, a stored message or a reply. Any thread.
 *
 * Our own code never prints one. This is for text from elsewhere, such as a peer's error that
 * quotes the request. */
#pragma once

#include "base/buf.h"

/* Remembers `secret` for the life of the process. NULL, and one so short that it would match
 * ordinary words, are ignored. */
void secret_remember(const char *secret);
/* Replaces every remembered secret in `text` with "***". */
void secret_scrub(struct buf *text);
/* A scrubbed copy as valid UTF-8 of at most `limit` bytes, marked if shortened. */
char *secret_safe_copy(const char *text, size_t limit);
