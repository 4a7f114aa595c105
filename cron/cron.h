/* cron.h: Quartz expressions and their fire times. Pure: no I/O and no clock. Any thread. */
#pragma once

#include <jansson.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/zone.h"

struct cron;

/* TIDE_INVALID names the field and, where one can be guessed, offers a corrected expression. */
struct cron *cron_parse(const char *expression, tide_error *err);
void cron_free(struct cron *cron); /* Accepts NULL. */
DEFINE_DROP(cron, cron_free)

/* The first fire strictly after `after_ms`, or NEVER_MS. */
int64_t cron_next(const struct cron *cron, const struct zone *zone, int64_t after_ms);

/* How many fires lie in (`after_ms`, `until_ms`], and the last of them if there are any. Quick
 * even for an every-second job over years, since it sizes the gap that an outage left. */
int64_t cron_count(const struct cron *cron, const struct zone *zone, int64_t after_ms,
                   int64_t until_ms, int64_t *last_ms);

/* A new array of sentences on what a valid expression will do that its author may not expect. */
json_t *cron_warnings(const char *expression, const struct zone *zone, int64_t now_ms);
/* The schedule as an English sentence, which the caller frees. */
char *cron_describe(const struct cron *cron);
