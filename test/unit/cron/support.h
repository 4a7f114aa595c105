/* support.h: what the cron tests share. Each fails the test rather than return an error. */
#pragma once

#include "base/buf.h"
#include "base/random.h"
#include "base/time_text.h"
#include "cron/cron.h"
#include "test/unit/support/test.h"

#define PICK(random, array) ((array)[random_between(random, 0, COUNT_OF(array) - 1)])

const struct zone *zone_named(const char *name);
struct cron *parsed(const char *expression);
int64_t instant_ms(const char *text); /* UTC unless it has an offset. */
/* Up to `count` fires, in ISO 8601, with blanks between, or "none". Caller frees. */
char *fires_text(const struct cron *cron, const struct zone *zone, int64_t after_ms, int count);
