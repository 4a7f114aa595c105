#include "base/http_client.h"

#include <string.h>

#include "test/unit/base/http_fixture.h"
#include "test/unit/support/test.h"

static struct fixture server;
static struct http_client *client;
static struct http_reply reply;

static void start(void) {
    fixture_start(&server, (struct http_server_options){0});
    client = http_client_new();
}

static void stop(void) {
    http_reply_drop(&reply);
    http_client_free(client);
    fixture_stop(&server);
}

/* `call.url` is a path on the server. */
static bool send_call(struct http_call call, struct cancel *cancel, tide_error *err) {
    FREED char *url = mem_format("%s%s", server.url, call.url);
    call.url = url;
    call.timeout_ms = call.timeout_ms ? call.timeout_ms : 10000;
    call.reply_limit = call.reply_limit ? call.reply_limit : 1000;
    return http_send(client, &call, cancel, &reply, err);
}

/* What the call ends with. */
static tide_code outcome(struct http_call call) {
    tide_error err = {0};
    return send_call(call, NULL, &err) ? TIDE_OK : err.code;
}

TEST(a_call_with_a_body_is_a_post_and_each_reply_replaces_the_last) {
    start();
    const char *const headers[] = {"X-Note: hi", NULL};
    assert_int_equal(outcome((struct http_call){.url = "/a?b", .headers = headers, .body = "c"}),
                     0);
    assert_string_equal(reply.body.data, "POST /a [b] [hi] c");
    assert_int_equal(outcome((struct http_call){.url = "/"}), TIDE_OK);
    assert_string_equal(reply.body.data, "GET / [] [none] ");
    stop();
}

TEST(a_refusal_or_a_redirect_is_a_reply_like_any_other) {
    start();
    assert_int_equal(outcome((struct http_call){.url = "/error"}), TIDE_OK);
    assert_int_equal(reply.status, 404);
    const char *redirect = "HTTP/1.1 302 Found\r\nLocation: /\r\nContent-Length: 0\r\n\r\n";
    assert_int_equal(outcome((struct http_call){.url = "/raw", .body = redirect}), TIDE_OK);
    assert_int_equal(reply.status, 302);
    stop();
}

TEST(a_reply_past_the_limit_is_refused) {
    start();
    assert_int_equal(outcome((struct http_call){.url = "/", .reply_limit = 16}), TIDE_OK);
    assert_int_equal(outcome((struct http_call){.url = "/", .reply_limit = 15}), TIDE_TOO_LARGE);
    stop();
}

TEST(a_reply_cut_short_is_an_error_that_names_only_the_host) {
    start();
    tide_error err = {0};
    const char *cut = "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf";
    assert_false(send_call((struct http_call){.url = "/raw?key=secret", .body = cut}, NULL, &err));
    assert_int_equal(err.code, TIDE_UNAVAILABLE);
    assert_string_equal(err.text, "127.0.0.1: the reply was cut short");
    stop();
}

TEST(when_a_kept_connection_dies_a_get_is_repeated_and_a_post_is_not) {
    start();
    assert_int_equal(outcome((struct http_call){.url = "/"}), TIDE_OK);
    assert_int_equal(outcome((struct http_call){.url = "/reset"}), TIDE_UNAVAILABLE);
    assert_int_equal(server.requests, 1 + 2); /* Which also shows that the connection was kept. */
    assert_int_equal(outcome((struct http_call){.url = "/"}), TIDE_OK);
    assert_int_equal(outcome((struct http_call){.url = "/reset", .body = "x"}), TIDE_UNAVAILABLE);
    assert_int_equal(server.requests, 3 + 1 + 1);
    stop();
}

TEST(a_silent_peer_times_out) {
    start();
    assert_int_equal(outcome((struct http_call){.url = "/hold", .timeout_ms = 50}), TIDE_TIMED_OUT);
    stop();
}

static void *cancel_once_held(void *cancel) {
    fixture_await_requests(&server, 1);
    cancel_raise(cancel);
    return NULL;
}

TEST(cancelling_ends_a_call_in_progress_and_prevents_the_next) {
    start();
    struct cancel cancel;
    cancel_init(&cancel);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, cancel_once_held, &cancel), 0);
    assert_refused(send_call((struct http_call){.url = "/hold"}, &cancel, &err), "cancelled");
    sync_join(thread);
    assert_refused(send_call((struct http_call){.url = "/"}, &cancel, &err), "cancelled");
    assert_int_equal(server.requests, 1);
    cancel_destroy(&cancel);
    stop();
}

TEST(loopback_is_not_reached_through_a_proxy) {
    start();
    /* Used as a proxy, the server would be sent a whole URL, which it refuses. */
    assert_int_equal(setenv("http_proxy", server.url, true), 0);
    assert_int_equal(outcome((struct http_call){.url = "/"}), TIDE_OK);
    assert_int_equal(unsetenv("http_proxy"), 0);
    assert_int_equal(reply.status, 200);
    stop();
}

TEST(a_header_with_a_line_break_is_never_sent) {
    start();
    const char *const headers[] = {"A: 1\r\nB: 2", NULL};
    assert_int_equal(outcome((struct http_call){.url = "/", .headers = headers}), TIDE_INVALID);
    assert_int_equal(server.requests, 0);
    stop();
}

TEST(only_http_and_https_urls_are_usable) {
    assert_succeeds(http_check_url("HTTPS://localhost:1/rest?a=b", &err));
    assert_refused(http_check_url("ftp://localhost/", &err), "must start with http://");
    assert_refused(http_check_url("localhost/rest", &err), "must start with http://");
    assert_refused(http_check_url("http://localhost:99999/", &err), "not a usable URL");
    assert_refused(http_check_url("http://", &err), "not a usable URL");
}
