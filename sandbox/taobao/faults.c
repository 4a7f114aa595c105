#include "sandbox/taobao/faults.h"

#include "base/field_parse.h"
#include "base/text.h"

#define FAULT(member) TIDE_FIELD(struct fault, member)

const char *const fault_names[] = {"error",    "http_error", "reset",    "hang",  "cut_wire",
                                   "cut_json", "not_json",   "no_count", "stale", NULL};

static const tide_field fields[] = {
    {FAULT(kind), .required = true, .choices = fault_names, .help = "What goes wrong"},
    {FAULT(count), .min = 1, .help = "Calls to strike: 1, or with `percent` no limit"},
    {FAULT(percent), .min = 1, .max = 100, .help = "Chance of striking each call"},
    {FAULT(skip), .max = INT32_MAX, .help = "Calls to let pass first"},
    {FAULT(method), .choices = api_names, .help = "Only calls of this method"},
    {FAULT(seller_id), .format = TIDE_ID, .help = "Only calls for this shop"},
    {FAULT(tid), .format = TIDE_ID, .help = "Only fullinfo calls for this order"},
    {FAULT(page_size_over), .max = 100, .help = "Only list calls for larger pages"},
    {FAULT(code), .min = 1, .max = 9999, .help = "Of an error"},
    {FAULT(sub_code), .fallback = "isp.remote-service-timeout", .max = 100, .help = "Of an error"},
    {FAULT(sub_msg), .max = 200, .help = "Of an error"},
    {FAULT(status), .fallback = "502", .min = 400, .max = 599, .help = "Of an http_error"},
    {FAULT(ms), .fallback = "60000", .min = 1, .max = 3600000, .help = "How long a hang lasts"},
    {0},
};

static void forget_spent(struct faults *faults) {
    size_t kept = 0;
    for (size_t i = 0; i < faults->count; i++) {
        if (faults->items[i]->count > 0)
            faults->items[kept++] = faults->items[i];
        else
            field_free(faults->items[i]);
    }
    faults->count = kept;
}

bool faults_add(struct faults *faults, json_t *given, tide_error *err) {
    forget_spent(faults);
    if (faults->count == FAULT_LIMIT)
        return tide_fail(err, TIDE_TOO_LARGE, "%d faults are already waiting", FAULT_LIMIT);
    struct fault *fault =
        field_parse((tide_table)TIDE_TABLE(struct fault, fields), given, NULL, err);
    if (!fault)
        return false;
    if (!fault->count)
        fault->count = fault->percent ? INT64_MAX : 1;
    faults->items[faults->count++] = fault;
    return true;
}

void faults_clear(struct faults *faults) {
    while (faults->count > 0)
        field_free(faults->items[--faults->count]);
}

static int64_t page_size_of(const struct call *call) {
    const char *text = call_param(call, "page_size");
    int64_t size = 0;
    return text && text_to_int(text, &size) ? size : DEFAULT_PAGE_SIZE;
}

static bool applies(const struct fault *fault, const struct call *call) {
    bool is_list = call->api == API_INCREMENT || call->api == API_SOLD;
    return (fault->kind != FAULT_NO_COUNT || is_list) &&
           (fault->kind != FAULT_STALE || call->api == API_FULLINFO) &&
           (fault->method == API_ANY || fault->method == call->api) &&
           (!fault->seller_id ||
            (call->shop && text_equal(fault->seller_id, call->shop->seller_id))) &&
           (!fault->tid || text_equal(fault->tid, call_param(call, "tid"))) &&
           (!fault->page_size_over || (is_list && page_size_of(call) > fault->page_size_over));
}

const struct fault *faults_strike(struct faults *faults, const struct call *call) {
    for (size_t i = 0; i < faults->count; i++) {
        struct fault *fault = faults->items[i];
        if (fault->count == 0 || !applies(fault, call))
            continue;
        if (fault->skip > 0) {
            fault->skip--;
        } else if (!fault->percent || random_between(&faults->random, 1, 100) <= fault->percent) {
            fault->count--;
            return fault;
        }
    }
    return NULL;
}
