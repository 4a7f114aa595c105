/* report.h: what `tidemark check` has found. One thread at a time. */
#pragma once

#include "executor/tidemark.h"

struct tide_report {
    json_t *findings; /* [{"subject", "verdict": "ok" | "warning" | "failed", "message"}] */
    size_t failures;
};
