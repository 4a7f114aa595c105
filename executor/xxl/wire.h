/* wire.h: what the two directions of xxl-job's protocol share. Any thread.
 *
 * Every call is a POST of JSON with a token in a header. Every reply has status 200 and an
 * envelope of "code" and "msg", whose payload is under `content` up to version 3.2, then `data`. */
#pragma once

#include <jansson.h>

#include "base/http_client.h"
#include "base/http_server.h"

enum { XXL_OK = 200, XXL_FAILED = 500, XXL_TIMED_OUT = 502 };

#define XXL_TOKEN_HEADER "XXL-JOB-ACCESS-TOKEN"
#define XXL_APPNAME_HEADER "XXL-JOB-APPNAME" /* Only the protocol after 3.4 has it. */

/* Answering */

json_t *xxl_ok(void);
/* Admins show messages as HTML, so this one is made harmless. */
json_t *xxl_refusal(const char *format, ...) TIDE_PRINTF(1);
/* The refusal that any request earns for its method or its token, or NULL. */
json_t *xxl_screen(const struct http_request *request, const char *token);
json_t *xxl_no_such_path(const char *path);
/* A copy in which nothing can be taken for a tag, whether or not the page escapes it. */
char *xxl_harmless(const char *text);
/* The number at `key`, which some peers send as text; 0 if there is none. */
int64_t xxl_number(const json_t *object, const char *key);

/* Calling */

struct xxl_peer {
    struct http_client *client;
    const char *url; /* Its base, with or without a last slash. */
    const char *token, *appname;
};

struct xxl_reply {
    bool may_have_arrived; /* Set after a failure too. */
    int64_t code;
    const char *message; /* Never NULL. */
    json_t *payload;     /* Or NULL. */
    json_t *envelope;    /* Holds those two. */
};

void xxl_reply_drop(struct xxl_reply *reply);
/* Blocks for a few seconds at most. True for an envelope with any code. `path` is "api/callback".
 */
bool xxl_call(const struct xxl_peer *peer, const char *path, const json_t *body,
              struct cancel *cancel, struct xxl_reply *reply, tide_error *err);
