/* http_fixture.h: a real server on a loop and a thread of its own, so that tests can block.
 *
 *     /hold    is not answered until fixture_release
 *     /reset   resets the connection
 *     /raw     sends the request's body as the whole response, and closes
 *     /error   answers with a not_found error
 *     others   answer "METHOD path [query] [X-Note header] body" */
#pragma once

#include <stdatomic.h>

#include "base/http_server.h"
#include "base/sync.h"

struct fixture {
    char url[80];
    int port;
    atomic_int requests;

    uv_loop_t loop;
    uv_async_t release, close, finish;
    pthread_t thread;
    struct http_server *server;
    struct http_request *held;
};

void fixture_start(struct fixture *fixture, struct http_server_options options);
void fixture_await_requests(struct fixture *fixture, int count);
void fixture_release(struct fixture *fixture);
void fixture_close_server(struct fixture *fixture);
/* Releases, closes, and checks that nothing is left on the loop. */
void fixture_stop(struct fixture *fixture);
