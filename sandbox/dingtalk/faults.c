#include "sandbox/dingtalk/faults.h"

#include "base/field_parse.h"

#define FAULT(member) TIDE_FIELD(struct ding_fault, member)

const char *const ding_api_names[] = {"",      "token",  "node",   "sheets",  "sheet",
                                      "range", "tables", "fields", "records", NULL};
const char *const ding_fault_names[] = {"error", "expire_token", "reply",    "html",     "blocked",
                                        "reset", "hang",         "cut_wire", "cut_json", NULL};

static const tide_field fields[] = {
    {FAULT(kind), .required = true, .choices = ding_fault_names, .help = "What goes wrong"},
    {FAULT(api), .choices = ding_api_names, .help = "Only these calls"},
    {FAULT(count), .fallback = "1", .min = 1, .max = INT32_MAX, .help = "Calls to strike"},
    {FAULT(skip), .max = INT32_MAX, .help = "Calls to let pass first"},
    {FAULT(status), .fallback = "503", .min = 200, .max = 599, .help = "Of the reply"},
    {FAULT(code), .fallback = "ServiceUnavailable", .max = 100, .help = "Of an error"},
    {FAULT(message), .fallback = "The request has failed.", .max = 500, .help = "Of an error"},
    {FAULT(body), .help = "Of a reply"},
    {FAULT(ms), .fallback = "60000", .min = 1, .max = 3600000, .help = "How long a hang lasts"},
    {0},
};

bool ding_faults_add(struct ding_faults *faults, json_t *given, tide_error *err) {
    if (faults->count == DING_FAULT_LIMIT)
        return tide_fail(err, TIDE_TOO_LARGE, "%d faults have been arranged; clear them",
                         DING_FAULT_LIMIT);
    struct ding_fault *fault =
        field_parse((tide_table)TIDE_TABLE(struct ding_fault, fields), given, NULL, err);
    if (fault)
        faults->items[faults->count++] = fault;
    return fault != NULL;
}

void ding_faults_clear(struct ding_faults *faults) {
    for (size_t i = 0; i < faults->count; i++)
        field_free(faults->items[i]);
    faults->count = 0;
}

const struct ding_fault *ding_faults_strike(struct ding_faults *faults, enum ding_api api) {
    for (size_t i = 0; i < faults->count; i++) {
        struct ding_fault *fault = faults->items[i];
        bool applies = fault->api == DING_ANY ? api != DING_TOKEN : fault->api == api;
        if (!applies || fault->count == 0)
            continue;
        if (fault->skip == 0) {
            fault->count--;
            return fault;
        }
        fault->skip--;
    }
    return NULL;
}
