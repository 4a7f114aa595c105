/* call.h: one call to the gateway, as its checks and its API see it. */
#pragma once

#include "sandbox/taobao/market.h"
#include "sandbox/taobao/writer.h"

enum api { API_ANY, API_TIME, API_INCREMENT, API_SOLD, API_FULLINFO, API_BILLS, API_COUNT };
extern const char *const api_names[]; /* "any", then the methods; ends with NULL. */

enum { DEFAULT_PAGE_SIZE = 40 };

struct refusal {
    int64_t code;
    const char *msg;
    char sub_code[128], sub_msg[256]; /* Left out if empty. */
};

struct call {
    struct market *market;
    json_t *params;    /* Strings, from the query and the body. */
    enum api api;      /* API_ANY until the method is known. */
    struct shop *shop; /* That the session is for, or NULL. */
    bool is_spoiled;   /* A fault keeps the caller from learning the truth. */
    bool is_stale;
    struct writer reply;
    struct refusal refusal;
    int64_t versions_listed, fullinfo_repeats;
};

/* NULL if it is absent or blank. */
const char *call_param(const struct call *call, const char *name);

/* Each sets the refusal and returns false. `sub_code` and `sub_msg` may be NULL. */
bool call_refuse(struct call *call, int64_t code, const char *sub_code, const char *sub_msg);
bool call_refuse_invalid(struct call *call, const char *name, const char *why);

/* Refuses a call that lacks the parameter. */
bool call_require(struct call *call, const char *name);
/* Each leaves `value` alone if the parameter is absent, and refuses one that it cannot read. */
bool call_read_number(struct call *call, const char *name, int64_t max, int64_t *value); /* >= 1 */
bool call_read_flag(struct call *call, const char *name, bool *value);
bool call_read_seconds(struct call *call, const char *name, int64_t *value);
