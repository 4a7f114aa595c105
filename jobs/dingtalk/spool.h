/* spool.h: rows on their way from one stage to the next, in a file that has no name and so goes
 * with the process. Blocking; one thread at a time. */
#pragma once

#include <stdio.h>

#include "base/buf.h"

/* Such a file, in $TMPDIR or else /var/tmp, since /tmp is often memory. -1 on failure. */
int scratch_open(tide_error *err);
/* Fails, with what errno says of that folder. */
bool scratch_fail(tide_error *err);

/* Parts of numbered rows. Start with `SCOPED(spool) spool = {0};`. */
struct spool {
    FILE *file;
    off_t *ends; /* Of each part. */
    size_t parts;
};
void spool_drop(struct spool *spool);

/* Begins a part: the next, or an earlier one, which is dropped with those after it. */
bool spool_begin(struct spool *spool, size_t part, tide_error *err);
bool spool_add(struct spool *spool, int64_t number, const char *bytes, size_t length,
               tide_error *err);

/* A NUL follows `bytes`. Returning false ends the walk, with that error. */
typedef bool row_visitor(int64_t number, const char *bytes, void *arg, tide_error *err);
bool spool_walk(struct spool *spool, size_t part, row_visitor *visit, void *arg, tide_error *err);
