/* refusal.h: what each of the service's failures means, and what to do about it. Pure. */
#pragma once

#include <jansson.h>

#include "jobs/dingtalk/source.h"

enum refusal_kind {
    REFUSAL_LOCAL, /* Not the service's: a kill, or our database. */
    REFUSAL_PASSING,
    REFUSAL_TIMEOUT,
    REFUSAL_EXPIRED,
    REFUSAL_SECOND_LIMIT,
    REFUSAL_MINUTE_LIMIT,
    REFUSAL_BLOCKED,
    REFUSAL_MISSING, /* Which the service also says, at random, of what exists. */
    REFUSAL_TOO_MANY_CELLS,
    REFUSAL_WRONG_KIND,
    REFUSAL_NO_DOCUMENT,
    REFUSAL_CREDENTIALS,
    REFUSAL_SCOPE,
    REFUSAL_DENIED,
    REFUSAL_QUOTA,
    REFUSAL_FINAL,
    REFUSAL_KINDS,
};

/* For a reply that is not the one hoped for, whose `body` is NULL unless it is JSON. `err` gets the
 * service's words and what to fix. */
enum refusal_kind refusal_read(int status, const json_t *body, tide_error *err);
enum refusal_kind refusal_of_transport(const tide_error *err);
struct source_fault refusal_fault(enum refusal_kind kind);
