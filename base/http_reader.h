/* http_reader.h: turns the bytes of one HTTP request into its parts, within the server's limits.
 * No I/O. For http_server.c alone. */
#pragma once

#include <llhttp.h>

#include "base/buf.h"
#include "base/http_server.h"

struct http_reader {
    struct http_request request; /* Its body is there once `complete`. */
    bool begun;
    bool expects_continue; /* The client holds its body back until it is told to go on. */
    bool complete;
    bool keep_alive;
    bool is_head;
    int refusal_status; /* Not 0 once the request is refused, for `refusal`. */
    tide_error refusal;

    const struct http_server_options *options;
    llhttp_t parser;
    size_t head_length;
    bool head_ended;
    struct buf target;
    struct buf headers; /* Name, NUL, value, NUL, and so on. */
    struct buf body;
};

/* Makes a zeroed or used reader ready for a request. It must not move afterwards. */
void http_reader_reset(struct http_reader *reader, const struct http_server_options *options);
/* Returns how many bytes it took: all of them, unless the request is now complete or refused. */
size_t http_reader_feed(struct http_reader *reader, const char *bytes, size_t length);
void http_reader_drop(struct http_reader *reader);
