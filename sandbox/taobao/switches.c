#include "sandbox/taobao/switches.h"

#include "base/field_parse.h"

#define SWITCH(member) TIDE_FIELD(struct switches, member)

const char *const ban_sub_codes[] = {
    [BAN_API] = "accesscontrol.limited-by-api-access-count",
    [BAN_APP_API] = "accesscontrol.limited-by-app-api-access-count",
    [BAN_APP] = "accesscontrol.limited-by-app-access-count",
    [BAN_SERVICE] = "isp.call-limited",
    NULL,
};

static const char *const bounds[] = {"closed", "open", NULL};
static const char *const empty_pages[] = {"absent", "empty_object", "empty_list", "bare_list",
                                          NULL};
static const char *const unknown_types[] = {"ignore", "refuse", NULL};
static const char *const future_windows[] = {"refuse_start", "refuse_end", "allow", NULL};

static const tide_field fields[] = {
    {SWITCH(start_bound), .choices = bounds, .help = "Whether a window holds its first second"},
    {SWITCH(end_bound), .choices = bounds, .help = "Whether a window holds its last second"},
    {SWITCH(shuffle_ties), .help = "Reorder the orders of one second on every call"},
    {SWITCH(changes_per_page), .max = 1000, .help = "Orders of a list that change between pages"},
    {SWITCH(arrivals_per_page), .max = 1000, .help = "Orders that enter a list between pages"},
    {SWITCH(orders_per_second), .max = 10000, .help = "Extra orders, over all shops"},
    {SWITCH(changes_per_second), .max = 10000, .help = "Extra changes, over all shops"},
    {SWITCH(lag_ms), .max = LAG_LIMIT_MS, .help = "Longest time for a change to reach the lists"},
    {SWITCH(silent_change_percent), .max = 100, .help = "Changes that keep `modified`"},
    {SWITCH(broken_text_percent), .max = 100, .help = "Orders whose text is not valid JSON"},
    {SWITCH(empty_page), .choices = empty_pages, .help = "The form of `trades` with no orders"},
    {SWITCH(stray_has_next), .help = "Send a false `has_next` that was not asked for"},
    {SWITCH(ids_as_text), .help = "Send `tid` and `oid` as strings"},
    {SWITCH(thin_lists), .help = "Leave out what a sale day leaves out"},
    {SWITCH(deepest_row), .max = INT32_MAX, .help = "Refuse a page that ends past this row"},
    {SWITCH(unknown_type), .choices = unknown_types, .help = "What an unknown `type` causes"},
    {SWITCH(future_window), .choices = future_windows, .help = "Which bound may not be future"},
    {SWITCH(reach_days), .fallback = "90", .min = 1, .max = 36500,
     .help = "Age of the oldest order"},
    {SWITCH(error_code), .fallback = "15", .min = 1, .max = 9999, .help = "Of isv and isp errors"},
    {SWITCH(timestamp_tolerance_seconds), .fallback = "600", .max = INT32_MAX,
     .help = "How wrong a caller's clock may be"},
    {SWITCH(latency_ms), .max = 600000, .help = "Wait before every reply"},
    {SWITCH(jitter_ms), .max = 600000, .help = "Longest further wait"},
    {SWITCH(calls_per_second), .max = INT32_MAX, .help = "Calls admitted in a sliding second"},
    {SWITCH(ban_seconds), .fallback = "1", .min = 1, .max = BAN_LIMIT_SECONDS,
     .help = "The ban for one call more"},
    {SWITCH(ban_sub_code), .choices = ban_sub_codes, .help = "The kind of that ban"},
    {SWITCH(daily_quota), .max = INT32_MAX, .help = "Calls admitted in a Beijing day"},
    {0},
};

bool switches_parse(json_t *given, struct switches *switches, tide_error *err) {
    FIELDS struct switches *parsed =
        field_parse((tide_table)TIDE_TABLE(struct switches, fields), given, NULL, err);
    if (parsed)
        *switches = *parsed;
    return parsed != NULL;
}
