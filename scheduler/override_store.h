/* override_store.h: the table `job_override`. Blocking; writes belong inside a turn. */
#pragma once

#include "scheduler/override.h"

struct overrides {
    struct override *all;
    size_t count;
};

void overrides_drop(struct overrides *overrides);
/* Those that have not ended, by start. */
bool overrides_load_live(struct overrides *overrides, struct db *db, tide_error *err);
bool overrides_load_newest(struct overrides *overrides, struct db *db, int64_t limit,
                           tide_error *err);
/* When the next one starts or ends, or NEVER_MS. */
bool overrides_next_change_ms(struct db *db, int64_t *at_ms, tide_error *err);

bool override_save(struct override *override, struct turn *turn,
                   tide_error *err); /* Gives an id. */
