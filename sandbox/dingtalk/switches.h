/* switches.h: the points on which the real DingTalk is unconfirmed, and its limits. */
#pragma once

#include "base/error.h"
#include "base/field.h"

enum empty_value { BLANK_AS_TEXT, BLANK_AS_NULL, BLANK_AS_OBJECT };
enum past_grid { PAST_GRID_PAD, PAST_GRID_REFUSE };
enum last_page { LAST_PLAIN, LAST_WITH_TOKEN, LAST_EMPTY_OBJECT, LAST_NO_RECORDS };
enum scope { SCOPE_NONE, SCOPE_WORKBOOK, SCOPE_AI_TABLE, SCOPE_NODE };
extern const char *const ding_scopes[];

/* Each member is explained in the table in switches.c. */
struct ding_switches {
    bool numbers_as_text;
    enum empty_value empty_value;
    enum past_grid past_grid;
    int64_t spare_grid, formatted_rows, cell_limit;
    bool omit_hidden_sheets;
    int64_t records_per_page;
    enum last_page last_page;
    bool null_fields, omit_formula_fields, newest_first;
    bool look_up_keys, capital_errors;
    enum scope missing_scope;
    int64_t token_seconds, latency_ms;
    int64_t calls_per_second, calls_per_minute, monthly_quota, quota_status;
};

/* `given` may be NULL for the defaults. Leaves `switches` alone on failure. */
bool ding_switches_parse(json_t *given, struct ding_switches *switches, tide_error *err);
