/* rewrite.h: expressions that xxl-job has been running, as valid ones that fire at the same times.
 * Pure; any thread.
 *
 * Quartz accepts much that cron_parse refuses, and reads it otherwise than its author meant. What
 * has been firing for years is kept; cron_correction is what guesses at the meaning. */
#pragma once

#include <jansson.h>

#include "base/error.h"

/* The parsers that xxl-job has carried. They differ over `L` and `W`. */
enum quartz {
    QUARTZ_UNKNOWN,
    QUARTZ_OLD, /* Up to xxl-job 3.0 */
    QUARTZ_MID, /* 3.1 to 3.3 */
    QUARTZ_NEW, /* From 3.4 */
};

/* The expression to store, which the caller frees: a copy, if it needs no change. Adds a sentence
 * to the array `notes` for each fault of that parser's which is not kept. TIDE_INVALID if Quartz
 * refused the expression or could never fire it. */
char *cron_rewrite(const char *expression, enum quartz quartz, json_t *notes, tide_error *err);
