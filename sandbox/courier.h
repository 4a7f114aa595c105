/* courier.h: takes a simulated service's replies to its clients: late, zipped, cut or not at all.
 * Loop thread only. */
#pragma once

#include "base/buf.h"
#include "base/http_server.h"

enum mishap {
    MISHAP_NONE,
    MISHAP_CUT,   /* The connection closes halfway through the body. */
    MISHAP_RESET, /* Nothing is sent. */
    MISHAP_HANG,  /* The same, but nobody is thought to be waiting for it. */
};

struct parcel {
    int status;
    const char *content_type; /* A literal. */
    struct buf body;
    int64_t delay_ms;
    enum mishap mishap;
};

/* Start with `{.loop = loop}`. The server's limit on connections bounds what it holds. */
struct courier {
    uv_loop_t *loop;
    struct delivery *delayed;
    int64_t in_flight; /* Delayed replies, without the hung ones. */
};

/* Ends `request`, now or later, and takes over the parcel's body. */
void courier_send(struct courier *courier, struct http_request *request, struct parcel *parcel);
/* Ends every delayed request now. */
void courier_flush(struct courier *courier);
