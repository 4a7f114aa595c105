/* switches.h: the ways in which the gateway can be told to behave, mostly where nobody knows what
 * the real one does. */
#pragma once

#include "base/error.h"
#include "base/field.h"

enum bound { BOUND_CLOSED, BOUND_OPEN };
enum empty_page { EMPTY_ABSENT, EMPTY_OBJECT, EMPTY_LIST, EMPTY_BARE_LIST };
enum unknown_type { UNKNOWN_IGNORE, UNKNOWN_REFUSE };
enum future_window { FUTURE_REFUSE_START, FUTURE_REFUSE_END, FUTURE_ALLOW };
enum ban_kind { BAN_API, BAN_APP_API, BAN_APP, BAN_SERVICE };
extern const char *const ban_sub_codes[]; /* Ends with NULL. */

enum { LAG_LIMIT_MS = 86400000, BAN_LIMIT_SECONDS = 86400 };

/* Plain values, so it may be copied. Each is explained in the table in switches.c. */
struct switches {
    enum bound start_bound, end_bound;
    bool shuffle_ties;
    int64_t changes_per_page, arrivals_per_page;
    int64_t orders_per_second, changes_per_second;
    int64_t lag_ms;
    int64_t silent_change_percent, broken_text_percent;
    enum empty_page empty_page;
    bool stray_has_next, ids_as_text, thin_lists;
    int64_t deepest_row;
    enum unknown_type unknown_type;
    enum future_window future_window;
    int64_t reach_days;
    int64_t error_code;
    int64_t timestamp_tolerance_seconds;
    int64_t latency_ms, jitter_ms;
    int64_t calls_per_second, ban_seconds;
    enum ban_kind ban_sub_code;
    int64_t daily_quota;
};

/* `given` may be NULL, for the defaults. Leaves `switches` alone on failure. */
bool switches_parse(json_t *given, struct switches *switches, tide_error *err);
