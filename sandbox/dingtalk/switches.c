#include "sandbox/dingtalk/switches.h"

#include "base/field_parse.h"

#define SWITCH(member) TIDE_FIELD(struct ding_switches, member)

const char *const ding_scopes[] = {"", "Document.Workbook.Read", "Notable.Base.Read.All",
                                   "Wiki.Node.Read", NULL};

static const char *const empty_values[] = {"text", "null", "object", NULL};
static const char *const past_grids[] = {"pad", "refuse", NULL};
static const char *const last_pages[] = {"plain", "with_token", "empty_object", "no_records", NULL};

static const tide_field fields[] = {
    {SWITCH(numbers_as_text), .help = "Send numbers as strings"},
    {SWITCH(empty_value), .choices = empty_values, .help = "The value of an empty cell"},
    {SWITCH(past_grid), .choices = past_grids, .help = "What a range outside the grid gets"},
    {SWITCH(spare_grid), .fallback = "20", .max = 100000, .help = "Rows and columns past the data"},
    {SWITCH(formatted_rows), .max = 1000000, .help = "Blank last rows that count as not empty"},
    {SWITCH(cell_limit), .fallback = "30000", .min = 1, .max = 1000000, .help = "In one range"},
    {SWITCH(omit_hidden_sheets), .help = "Leave them out of the list"},
    {SWITCH(records_per_page), .fallback = "100", .min = 1, .max = 100, .help = "At most"},
    {SWITCH(last_page), .choices = last_pages, .help = "How an AI table's records end"},
    {SWITCH(null_fields), .help = "Send an empty field as null rather than leave it out"},
    {SWITCH(omit_formula_fields), .help = "Leave out the values of formula fields"},
    {SWITCH(newest_first), .help = "List records in reverse"},
    {SWITCH(look_up_keys), .fallback = "true", .help = "The look-up knows /spreadsheetv2/ links"},
    {SWITCH(capital_errors), .help = "Spell errors Code, Message and RequestId"},
    {SWITCH(missing_scope), .choices = ding_scopes, .help = "A permission that the app lacks"},
    {SWITCH(token_seconds), .fallback = "7200", .min = 1, .max = 86400, .help = "A token's life"},
    {SWITCH(latency_ms), .max = 600000, .help = "Wait before every reply"},
    {SWITCH(calls_per_second), .max = INT32_MAX, .help = "Calls admitted in a sliding second"},
    {SWITCH(calls_per_minute), .max = INT32_MAX, .help = "Calls admitted in a minute"},
    {SWITCH(monthly_quota), .max = INT32_MAX, .help = "Counted calls that are admitted"},
    {SWITCH(quota_status), .fallback = "403", .min = 200, .max = 599, .help = "Of that refusal"},
    {0},
};

bool ding_switches_parse(json_t *given, struct ding_switches *switches, tide_error *err) {
    FIELDS struct ding_switches *parsed =
        field_parse((tide_table)TIDE_TABLE(struct ding_switches, fields), given, NULL, err);
    if (parsed)
        *switches = *parsed;
    return parsed != NULL;
}
