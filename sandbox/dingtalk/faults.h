/* faults.h: what a test has arranged to go wrong with DingTalk's calls. Start with `{0}`. */
#pragma once

#include "base/error.h"
#include "base/field.h"

enum ding_api {
    DING_ANY, /* In a fault: any but the token's. */
    DING_TOKEN,
    DING_NODE,
    DING_SHEETS,
    DING_SHEET,
    DING_RANGE,
    DING_TABLES,
    DING_FIELDS,
    DING_RECORDS,
};
extern const char *const ding_api_names[];

enum ding_fault_kind {
    DING_ERROR,
    DING_EXPIRE_TOKEN,
    DING_REPLY,
    DING_HTML,
    DING_BLOCKED,
    DING_RESET,
    DING_HANG,
    DING_CUT_WIRE,
    DING_CUT_JSON,
};
extern const char *const ding_fault_names[];

/* Each member is explained in the table in faults.c. */
struct ding_fault {
    enum ding_fault_kind kind;
    enum ding_api api;
    int64_t count, skip, status, ms;
    const char *code, *message;
    json_t *body;
};

enum { DING_FAULT_LIMIT = 256 };

struct ding_faults {
    struct ding_fault *items[DING_FAULT_LIMIT]; /* Oldest first. */
    size_t count;
};

bool ding_faults_add(struct ding_faults *faults, json_t *given, tide_error *err);
void ding_faults_clear(struct ding_faults *faults);
/* The fault that strikes this call, or NULL. It is valid until all are cleared. */
const struct ding_fault *ding_faults_strike(struct ding_faults *faults, enum ding_api api);
