#include "test/unit/base/http_fixture.h"

#include <sched.h>
#include <string.h>

#include "base/buf.h"
#include "base/clock.h"
#include "base/text.h"
#include "test/unit/support/test.h"

static void echo(struct http_request *request) {
    const char *note = http_header(request, "x-note");
    FREED char *text = mem_format("%s %s [%s] [%s] %s", request->method, request->path,
                                  request->query, note ? note : "none", request->body);
    http_respond(request, &(struct http_response){.status = 200,
                                                  .content_type = "text/plain",
                                                  .body = text,
                                                  .body_length = strlen(text)});
}

static void on_request(struct http_request *request, void *arg) {
    struct fixture *fixture = arg;
    fixture->requests++;
    if (text_equal(request->path, "/hold"))
        fixture->held = request;
    else if (text_equal(request->path, "/reset"))
        http_abandon(request, NULL, 0);
    else if (text_equal(request->path, "/raw"))
        http_abandon(request, request->body, request->body_length);
    else if (text_equal(request->path, "/error"))
        http_respond_error(request, 0, "X-Why: test\r\n",
                           &(tide_error){TIDE_NOT_FOUND, "no \"x\""});
    else
        echo(request);
}

static void on_release(uv_async_t *signal) {
    struct fixture *fixture = signal->loop->data;
    if (fixture->held)
        echo(TAKE(fixture->held));
}

static void on_close(uv_async_t *signal) {
    struct fixture *fixture = signal->loop->data;
    if (fixture->server)
        http_server_close(TAKE(fixture->server));
}

static void on_finish(uv_async_t *signal) {
    struct fixture *fixture = signal->loop->data;
    on_close(signal);
    on_release(signal);
    uv_close((uv_handle_t *)&fixture->release, NULL);
    uv_close((uv_handle_t *)&fixture->close, NULL);
    uv_close((uv_handle_t *)&fixture->finish, NULL);
}

static void *run_loop(void *loop) {
    uv_run(loop, UV_RUN_DEFAULT);
    return NULL;
}

void fixture_start(struct fixture *fixture, struct http_server_options options) {
    *fixture = (struct fixture){0};
    assert_int_equal(uv_loop_init(&fixture->loop), 0);
    fixture->loop.data = fixture;
    assert_int_equal(uv_async_init(&fixture->loop, &fixture->release, on_release), 0);
    assert_int_equal(uv_async_init(&fixture->loop, &fixture->close, on_close), 0);
    assert_int_equal(uv_async_init(&fixture->loop, &fixture->finish, on_finish), 0);
    options.listen = "127.0.0.1:0";
    options.on_request = on_request;
    options.arg = fixture;
    assert_succeeds(fixture->server = http_server_start(&fixture->loop, &options, &err));
    snprintf(fixture->url, sizeof fixture->url, "%s", http_server_url(fixture->server));
    fixture->port = (int)strtol(strrchr(fixture->url, ':') + 1, NULL, 10);
    assert_int_equal(pthread_create(&fixture->thread, NULL, run_loop, &fixture->loop), 0);
}

void fixture_await_requests(struct fixture *fixture, int count) {
    int64_t deadline_ms = clock_monotonic_ms(clock_system()) + 10 * SECOND_MS;
    while (fixture->requests < count && clock_monotonic_ms(clock_system()) < deadline_ms)
        sched_yield();
    assert_int_equal(fixture->requests, count);
}

void fixture_release(struct fixture *fixture) {
    assert_int_equal(uv_async_send(&fixture->release), 0);
}

void fixture_close_server(struct fixture *fixture) {
    assert_int_equal(uv_async_send(&fixture->close), 0);
}

void fixture_stop(struct fixture *fixture) {
    assert_int_equal(uv_async_send(&fixture->finish), 0);
    sync_join(fixture->thread);
    assert_int_equal(uv_loop_close(&fixture->loop), 0);
}
