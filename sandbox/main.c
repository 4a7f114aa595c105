/* tidemark-sandbox: simulated outside services, for the demo, the tests and the benchmarks. */
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/field_parse.h"
#include "base/json.h"
#include "base/text.h"
#include "sandbox/dingtalk/gateway.h"
#include "sandbox/dingtalk/routes.h"
#include "sandbox/taobao/gateway.h"
#include "sandbox/taobao/routes.h"

enum { CONNECTION_LIMIT = 4096, SHEET_BODY_LIMIT = 64 << 20 };

struct options {
    const char *listen;
    int64_t seed, shops, orders_per_day, days;
    const char *app_key, *app_secret;
};

static const tide_field option_fields[] = {
    {TIDE_FIELD(struct options, listen), .fallback = "127.0.0.1:0",
     .help = "Address and port; port 0 picks one"},
    {TIDE_FIELD(struct options, seed), .fallback = "1", .help = "Decides keys, orders and faults"},
    {TIDE_FIELD(struct options, shops), .fallback = "3", .max = SHOP_LIMIT,
     .help = "Shops, with seller ids from 1001"},
    {TIDE_FIELD_AS(struct options, orders_per_day, "orders-per-day"), .fallback = "1000",
     .max = ORDER_LIMIT, .help = "In each shop, on average"},
    {TIDE_FIELD(struct options, days), .fallback = "1", .max = HISTORY_DAYS_LIMIT,
     .help = "History starts at Beijing midnight this many days ago"},
    {TIDE_FIELD_AS(struct options, app_key, "app-key"), .fallback = "12345678",
     .help = "The one app that may call"},
    {TIDE_FIELD_AS(struct options, app_secret, "app-secret"), .fallback = "sandbox-app-secret",
     .help = "Its secret"},
    {0},
};

static const int stop_signals[] = {SIGTERM, SIGINT};

struct sandbox {
    uv_loop_t loop;
    uv_signal_t signals[COUNT_OF(stop_signals)];
    struct http_server *server;
    struct courier courier;
    struct taobao taobao;
    struct dingtalk dingtalk;
};

static void print_help(void) {
    puts("Usage: tidemark-sandbox [--OPTION VALUE]...\n\n"
         "A simulated Taobao gateway at /router/rest and DingTalk at /v1.0/, steered through "
         "/sandbox/.\n");
    for (const tide_field *field = option_fields; field->name; field++)
        printf("  --%-16s%s (%s)\n", field->name, field->help, field->fallback);
}

/* Takes `--name value` and `--name=value`. */
static struct options *read_options(char **words, tide_error *err) {
    json_auto_t *given = json_object();
    for (; *words; words++) {
        const char *word = *words;
        const char *equals = strchr(word, '=');
        if (!text_starts_with(word, "--") || !text_is_utf8(word, strlen(word)) ||
            (!equals && !words[1])) {
            tide_fail(err, TIDE_INVALID, "\"%s\" is not --OPTION VALUE; try --help", word);
            return NULL;
        }
        FREED char *name = mem_strndup(word + 2, strcspn(word + 2, "="));
        json_put(given, name, json_text(equals ? equals + 1 : *++words));
    }
    return field_parse((tide_table)TIDE_TABLE(struct options, option_fields), given, NULL, err);
}

static void on_request(struct http_request *request, void *arg) {
    struct sandbox *sandbox = arg;
    taobao_catch_up(&sandbox->taobao);
    if (text_equal(request->path, "/router/rest"))
        gateway_serve(&sandbox->taobao, &sandbox->courier, request);
    else if (text_starts_with(request->path, "/v1.0/") || text_starts_with(request->path, "/v2.0/"))
        dingtalk_serve(&sandbox->dingtalk, &sandbox->courier, request);
    else if (text_starts_with(request->path, DINGTALK_CONTROL))
        control_serve(dingtalk_routes, &sandbox->dingtalk, NULL, request);
    else
        control_serve(taobao_routes, &sandbox->taobao, sandbox->taobao.beijing, request);
}

static size_t allow_large_sheets(const struct http_request *head, UNUSED void *arg) {
    return text_starts_with(head->path, DINGTALK_CONTROL) ? SHEET_BODY_LIMIT : 0;
}

static void on_stop_signal(uv_signal_t *signal, UNUSED int number) {
    struct sandbox *sandbox = signal->loop->data;
    http_server_close(sandbox->server);
    courier_flush(&sandbox->courier);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
        uv_close((uv_handle_t *)&sandbox->signals[i], NULL);
}

static bool start(struct sandbox *sandbox, const struct options *options, tide_error *err) {
    struct taobao *taobao = &sandbox->taobao;
    if (!taobao_init(taobao, options->app_key, options->app_secret, options->seed, err) ||
        !dingtalk_init(&sandbox->dingtalk, options->app_key, options->app_secret, err) ||
        !market_open_shops(&taobao->market, options->shops, options->orders_per_day, options->days,
                           err))
        return false;
    struct http_server_options serving = {.listen = options->listen,
                                          .on_request = on_request,
                                          .body_allowance = allow_large_sheets,
                                          .arg = sandbox,
                                          .connections = CONNECTION_LIMIT};
    if (!(sandbox->server = http_server_start(&sandbox->loop, &serving, err)))
        return false;
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
        mem_require(uv_signal_init(&sandbox->loop, &sandbox->signals[i]) == 0 &&
                    uv_signal_start(&sandbox->signals[i], on_stop_signal, stop_signals[i]) == 0);
    printf("listening on %s\n", http_server_url(sandbox->server));
    fflush(stdout);
    return true;
}

static bool serve(const struct options *options, tide_error *err) {
    struct sandbox sandbox = {.courier.loop = &sandbox.loop};
    int status = uv_loop_init(&sandbox.loop);
    if (status != 0)
        return tide_fail(err, TIDE_FAILED, "cannot start: %s", uv_strerror(status));
    sandbox.loop.data = &sandbox;
    bool started = start(&sandbox, options, err);
    uv_run(&sandbox.loop, UV_RUN_DEFAULT);
    taobao_drop(&sandbox.taobao);
    dingtalk_drop(&sandbox.dingtalk);
    if (uv_loop_close(&sandbox.loop) != 0)
        return tide_fail(err, TIDE_FAILED, "a handle was left open");
    return started;
}

int main(int argc, char **argv) {
    mem_init();
    for (int i = 1; i < argc; i++) {
        if (text_equal(argv[i], "--help") || text_equal(argv[i], "-h")) {
            print_help();
            return EXIT_SUCCESS;
        }
    }
    tide_error err = {0};
    FIELDS struct options *options = read_options(argv + 1, &err);
    if (options && serve(options, &err))
        return EXIT_SUCCESS;
    fprintf(stderr, "tidemark-sandbox: %s\n", err.text);
    return tide_code_exit_status(err.code);
}
