/* request.h: what an admin asks for in the body of /run, checked. Pure. */
#pragma once

#include "executor/lanes.h"
#include "executor/tidemark.h"
#include "executor/xxl/tickets.h"

struct xxl_request {
    struct ticket ticket; /* With no id yet. */
    struct run *run;      /* The same; NULL once a turn has taken it. */
    enum block block;
    const char *script; /* Borrowed from the body; NULL for a handler. */
};

/* The error's text is the reply, in the Java executor's words where it has any. */
bool xxl_request_read(struct xxl_request *request, const tide_env *env, const json_t *body,
                      tide_error *err);
void xxl_request_drop(struct xxl_request *request);

char *xxl_request_job_name(int64_t job_id); /* The caller frees it. */
/* `logDateTime` under either of its names; 0 if there is none. */
int64_t xxl_request_sent_ms(const json_t *body);
