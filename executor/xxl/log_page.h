/* log_page.h: a run's log as an admin's page asks for it. Blocking.
 *
 * Each attempt gives a heading, its own lines and, once it has ended, its outcome. That only ever
 * grows at the end, so a line keeps its number. */
#pragma once

#include "executor/tidemark.h"

/* The payload of /log: the lines from number `from`, counting from 1. Of several runs with that log
 * id, it is the one that was sent nearest to `sent_ms`. */
json_t *log_page_read(const tide_env *env, int64_t log_id, int64_t sent_ms, int64_t from,
                      tide_error *err);
