/* faults.h: what a test has arranged to go wrong, and which call it strikes. Start with `{0}`. */
#pragma once

#include "sandbox/taobao/call.h"

enum fault_kind {
    FAULT_ERROR,
    FAULT_HTTP_ERROR,
    FAULT_RESET,
    FAULT_HANG,
    FAULT_CUT_WIRE,
    FAULT_CUT_JSON,
    FAULT_NOT_JSON,
    FAULT_NO_COUNT,
    FAULT_STALE,
};
extern const char *const fault_names[]; /* Ends with NULL. */

/* Each member is explained in the table in faults.c. */
struct fault {
    enum fault_kind kind;
    int64_t count, percent, skip;
    enum api method;
    const char *seller_id, *tid;
    int64_t page_size_over;
    int64_t code;
    const char *sub_code, *sub_msg;
    int64_t status, ms;
};

enum { FAULT_LIMIT = 256 };

struct faults {
    struct fault *items[FAULT_LIMIT]; /* Oldest first. */
    size_t count;
    struct random random;
};

bool faults_add(struct faults *faults, json_t *given, tide_error *err);
void faults_clear(struct faults *faults);
/* The fault that strikes this call, or NULL. It is valid until one is added or all are cleared. */
const struct fault *faults_strike(struct faults *faults, const struct call *call);
