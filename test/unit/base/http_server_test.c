#include "base/http_server.h"

#include <string.h>
#include <unistd.h>

#include "base/buf.h"
#include "test/unit/base/http_fixture.h"
#include "test/unit/support/test.h"

#define LAST "Connection: close\r\n\r\n"

static struct fixture server;

static void start(void) {
    fixture_start(&server, (struct http_server_options){0});
}

static void say(int client, const char *text) {
    assert_int_equal(send(client, text, strlen(text), MSG_NOSIGNAL), strlen(text));
}

static int dial(const char *opening) {
    struct sockaddr_in address;
    assert_int_equal(uv_ip4_addr("127.0.0.1", server.port, &address), 0);
    int client = socket(AF_INET, SOCK_STREAM, 0);
    struct timeval patience = {.tv_sec = 10};
    assert_int_equal(setsockopt(client, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience), 0);
    assert_int_equal(connect(client, (struct sockaddr *)&address, sizeof address), 0);
    say(client, opening);
    return client;
}

/* Reads up to `ending`, or with NULL until the server hangs up, and then closes `client`. The text
 * is valid until the next call. */
static const char *hear(int client, const char *ending) {
    static char heard[HTTP_BODY_LIMIT + 1024];
    size_t length = 0;
    ssize_t count = 0;
    do {
        /* Closing a loop's io_uring, as newer libuv has, interrupts a call that has a timeout. */
        count = TEMP_FAILURE_RETRY(recv(client, heard + length, sizeof heard - 1 - length, 0));
        assert_true(count > 0 || (count == 0 && !ending));
        length += (size_t)count;
        heard[length] = '\0';
    } while (ending ? !strstr(heard, ending) : count > 0);
    if (!ending)
        close(client);
    return heard;
}

static const char *exchange(const char *request) {
    return hear(dial(request), NULL);
}

static char *padded(const char *before, size_t count, const char *after) {
    char *text = mem_format("%s%*s%s", before, (int)count, "", after);
    memset(text + strlen(before), 'x', count);
    return text;
}

TEST(a_request_reaches_the_handler_in_parts_and_its_answer_is_not_cached_or_sniffed) {
    start();
    assert_string_equal(
        exchange(
            "POST /a%20b?x=1?2 HTTP/1.1\r\nEmpty:\r\nX-NOTE:  hi \r\nContent-Length: 4\r\n" LAST
            "body"),
        "HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nContent-Length: 29\r\n"
        "X-Content-Type-Options: nosniff\r\nCache-Control: no-store\r\n" LAST
        "POST /a%20b [x=1?2] [hi] body");
    fixture_stop(&server);
}

TEST(a_connection_serves_one_request_after_another) {
    start();
    int client = dial("GET /one HTTP/1.1\r\nX-Note: first\r\nUpgrade: h2c\r\n"
                      "Connection: Upgrade\r\n\r\n");
    hear(client, "GET /one [] [first] ");
    say(client, "GET /two HTTP/1.0\r\n\r\n");
    assert_contains(hear(client, NULL), "GET /two [] [none] ");
    fixture_stop(&server);
}

TEST(pipelined_requests_wait_for_a_slow_one_even_from_a_half_closed_client) {
    start();
    int client = dial("GET /hold HTTP/1.1\r\n\r\nPOST /2 HTTP/1.1\r\nContent-Length: 1\r\n\r\nx"
                      "GET /3 HTTP/1.1\r\n\r\n");
    assert_int_equal(shutdown(client, SHUT_WR), 0);
    fixture_await_requests(&server, 1);
    fixture_release(&server);
    const char *heard = hear(client, NULL);
    assert_contains(heard, "GET /hold");
    assert_contains(strstr(heard, "GET /hold"), "POST /2 [] [none] x");
    assert_contains(strstr(heard, "POST /2"), "GET /3");
    fixture_stop(&server);
}

TEST(a_chunked_body_is_joined_and_its_trailers_are_not_headers) {
    start();
    int client = dial("");
    const char *request = "POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n" LAST
                          "2\r\nab\r\n3\r\ncde\r\n0\r\nX-Note: late\r\n\r\n";
    for (const char *c = request; *c; c++)
        say(client, (char[]){*c, '\0'});
    assert_contains(hear(client, NULL), "POST / [] [none] abcde");
    fixture_stop(&server);
}

TEST(a_client_that_asks_is_told_to_send_its_body) {
    start();
    int client = dial("POST / HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 2\r\n" LAST);
    assert_string_equal(hear(client, "\r\n\r\n"), "HTTP/1.1 100 Continue\r\n\r\n");
    say(client, "ok");
    assert_contains(hear(client, NULL), "[none] ok");
    fixture_stop(&server);
}

TEST(the_answer_to_head_has_a_length_and_no_body) {
    start();
    const char *heard = exchange("HEAD / HTTP/1.1\r\n" LAST);
    assert_contains(heard, "Content-Length: 17\r\n");
    assert_string_equal(strstr(heard, "\r\n\r\n"), "\r\n\r\n");
    fixture_stop(&server);
}

TEST(an_error_is_answered_in_the_form_of_the_api) {
    start();
    const char *heard = exchange("GET /error HTTP/1.1\r\n" LAST);
    assert_contains(heard, "HTTP/1.1 404 ");
    assert_contains(heard, "X-Why: test\r\n\r\n"
                           "{\"error\":{\"code\":\"not_found\",\"message\":\"no \\\"x\\\"\"}}");
    fixture_stop(&server);
}

TEST(a_body_at_the_limit_is_taken_and_a_longer_one_is_refused_before_it_is_sent) {
    start();
    FREED char *most = padded("POST / HTTP/1.1\r\nContent-Length: 1048576\r\n" LAST, 1 << 20, "");
    assert_contains(exchange(most), "HTTP/1.1 200 ");
    const char *heard =
        exchange("POST / HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 1048577\r\n\r\n");
    assert_memory_equal(heard, "HTTP/1.1 413 ", 13);
    assert_contains(heard, "body is over 1048576 bytes");
    fixture_stop(&server);
}

TEST(a_client_that_sends_all_of_a_huge_body_still_reads_the_refusal) {
    start();
    FREED char *plain = padded("POST / HTTP/1.1\r\nContent-Length: 16777216\r\n\r\n", 16 << 20, "");
    FREED char *chunked = padded("POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1000000\r\n",
                                 16 << 20, "\r\n0\r\n\r\n");
    assert_contains(exchange(plain), "HTTP/1.1 413 ");
    assert_contains(exchange(chunked), "HTTP/1.1 413 ");
    assert_int_equal(server.requests, 0);
    fixture_stop(&server);
}

TEST(a_header_at_the_limit_is_taken_and_a_longer_one_is_refused) {
    start();
    size_t room = HTTP_HEADER_LIMIT - strlen("GET / HTTP/1.1\r\nA: \r\n" LAST);
    FREED char *most = padded("GET / HTTP/1.1\r\nA: ", room, "\r\n" LAST);
    FREED char *more = padded("GET / HTTP/1.1\r\nA: ", room + 1, "\r\n" LAST);
    assert_contains(exchange(most), "HTTP/1.1 200 ");
    assert_contains(exchange(more), "HTTP/1.1 431 ");
    fixture_stop(&server);
}

TEST(a_malformed_request_is_refused_and_never_handled) {
    static const char *const requests[] = {
        "hello\r\n\r\n",
        "GET / HTTP/2.0\r\n\r\n",
        "OPTIONS * HTTP/1.1\r\n\r\n",
        "POST / HTTP/1.1\r\nContent-Length: -1\r\n\r\n",
        "POST / HTTP/1.1\r\nContent-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n",
        "POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n",
        "POST / HTTP/1.1\r\nContent-Length: 5\r\n\r\ncut",
    };
    start();
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        int client = dial(requests[i]);
        assert_int_equal(shutdown(client, SHUT_WR), 0);
        assert_contains(hear(client, NULL), "HTTP/1.1 400 ");
    }
    assert_int_equal(server.requests, 0);
    fixture_stop(&server);
}

TEST(a_slow_request_is_refused_and_an_idle_connection_is_closed_in_silence) {
    fixture_start(&server, (struct http_server_options){.request_ms = 50, .idle_ms = 300});
    assert_contains(exchange("GET / HTTP/1.1\r\n"), "HTTP/1.1 408 ");
    assert_string_equal(exchange(""), "");
    fixture_stop(&server);
}

TEST(a_full_server_closes_the_connection_idle_longest) {
    fixture_start(&server, (struct http_server_options){.connections = 2});
    int oldest = dial("GET /1 HTTP/1.1\r\n\r\n");
    hear(oldest, "[none] ");
    int newer = dial("GET /2 HTTP/1.1\r\n\r\n");
    hear(newer, "[none] ");
    assert_contains(exchange("GET /3 HTTP/1.1\r\n" LAST), "GET /3");
    assert_string_equal(hear(oldest, NULL), "");
    say(newer, "GET /4 HTTP/1.1\r\n" LAST);
    assert_contains(hear(newer, NULL), "GET /4");
    fixture_stop(&server);
}

TEST(a_full_server_with_no_idle_connection_says_that_it_is_busy) {
    fixture_start(&server, (struct http_server_options){.connections = 1});
    int busy = dial("GET /hold HTTP/1.1\r\n\r\n");
    fixture_await_requests(&server, 1);
    assert_contains(exchange("GET / HTTP/1.1\r\n\r\n"), "HTTP/1.1 503 ");
    close(busy);
    fixture_stop(&server);
}

TEST(a_closing_server_drops_idle_connections_and_answers_the_request_in_hand) {
    start();
    int idle = dial("GET / HTTP/1.1\r\n\r\n");
    hear(idle, "[none] ");
    int busy = dial("GET /hold HTTP/1.1\r\n\r\n");
    fixture_await_requests(&server, 2);
    fixture_close_server(&server);
    assert_string_equal(hear(idle, NULL), "");
    fixture_release(&server);
    assert_contains(hear(busy, NULL), LAST "GET /hold");
    fixture_stop(&server);
}

TEST(a_request_can_be_answered_after_its_client_has_gone) {
    start();
    int client = dial("GET /hold HTTP/1.1\r\n\r\n");
    fixture_await_requests(&server, 1);
    struct linger reset = {.l_onoff = 1};
    assert_int_equal(setsockopt(client, SOL_SOCKET, SO_LINGER, &reset, sizeof reset), 0);
    close(client);
    fixture_release(&server);
    assert_contains(exchange("GET /next HTTP/1.1\r\n" LAST), "GET /next");
    fixture_stop(&server);
}

TEST(a_port_in_use_is_an_error_that_leaves_nothing_on_the_loop) {
    start();
    uv_loop_t loop;
    assert_int_equal(uv_loop_init(&loop), 0);
    struct http_server_options options = {.listen = server.url + strlen("http://")};
    assert_refused(http_server_start(&loop, &options, &err), "address already in use");
    uv_run(&loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&loop), 0);
    fixture_stop(&server);
}

TEST(a_listen_address_needs_a_host_and_a_port) {
    assert_succeeds(http_check_listen("localhost:0", &err));
    assert_succeeds(http_check_listen("[::1]:65535", &err));
    assert_refused(http_check_listen("127.0.0.1", &err), "must end in a port");
    assert_refused(http_check_listen("127.0.0.1:65536", &err), "must end in a port");
    assert_refused(http_check_listen(":8080", &err), "must start with");
    assert_refused(http_check_listen("[:8080", &err), "must start with");
    assert_refused(http_check_listen("::1:8080", &err), "must start with");
}
