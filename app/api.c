#include "app/api.h"

#include <string.h>
#include <strings.h>
#include <utlist.h>

#include "app/api_config.h"
#include "app/route.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/json.h"
#include "base/log.h"
#include "base/secret.h"
#include "base/text.h"
#include "executor/journal.h"

/* Enough that many triggers share one commit. The server bounds the requests that wait for them. */
enum { THREADS = 32 };

struct api {
    struct host *host;
    size_t module;
    struct operation *operations;
    char *generated_token;
    struct http_server *server; /* NULL once closing. */
    struct pool *threads;
    struct cancel closing;
    size_t in_hand;
    uv_async_t wake;
    pthread_mutex_t mutex;
    struct exchange *finished; /* Under the mutex. */
};

/* One request on its way to a thread and back. */
struct exchange {
    struct task task;
    struct api *api;
    struct http_request *request;
    struct operation_call call;
    char *reply; /* NULL if it failed. */
    tide_error err;
    struct exchange *prev, *next;
};

static void respond_json(struct http_request *request, int status, const char *text) {
    http_respond(request, &(struct http_response){
                              .status = status, .body = text, .body_length = strlen(text)});
}

static void perform(struct task *task) {
    struct exchange *exchange = CONTAINER_OF(task, struct exchange, task);
    struct api *api = exchange->api;
    json_auto_t *input = exchange->call.input =
        route_input(exchange->call.operation.spec, exchange->request, &exchange->err);
    json_auto_t *reply =
        input ? operation_perform(&exchange->call, &api->closing, &exchange->err) : NULL;
    exchange->reply = reply ? json_write(reply) : NULL;
    sync_lock(&api->mutex);
    DL_APPEND(api->finished, exchange);
    sync_unlock(&api->mutex);
    if (uv_async_send(&api->wake) != 0)
        abort(); /* It fails only for a handle that is not an async one. */
}

static void on_closed(uv_handle_t *handle) {
    struct api *api = handle->data;
    cancel_destroy(&api->closing);
    sync_destroy(&api->mutex, NULL);
    free(api->operations);
    free(api->generated_token);
    free(api);
}

static void close_if_done(struct api *api) {
    if (api->server || api->in_hand > 0 || uv_is_closing((uv_handle_t *)&api->wake))
        return;
    pool_free(api->threads); /* They are idle, or just about to be. */
    uv_close((uv_handle_t *)&api->wake, on_closed);
}

static void finish(struct exchange *exchange) {
    const tide_operation *spec = exchange->call.operation.spec;
    if (exchange->reply) {
        respond_json(exchange->request, exchange->call.status, exchange->reply);
    } else {
        if (exchange->err.code == TIDE_FAILED)
            log_error("%s: %s", spec->route, exchange->err.text);
        http_respond_error(exchange->request, 0, NULL, &exchange->err);
    }
    free(exchange->reply);
    free(exchange);
}

static struct exchange *take_finished(struct api *api) {
    LOCKED(&api->mutex);
    return TAKE(api->finished);
}

static void on_wake(uv_async_t *wake) {
    struct api *api = wake->data;
    for (struct exchange *exchange = take_finished(api), *next; exchange; exchange = next) {
        next = exchange->next;
        finish(exchange);
        api->in_hand--;
    }
    close_if_done(api);
}

/* The role of whoever sent the request; 0 if they are unknown. */
static tide_role authenticate(struct api *api, const struct http_request *request) {
    static const char scheme[] = "Bearer ";
    SCOPED(tide_env) env = env_open(api->host, api->module, NULL);
    const struct http_config *http = api_config_of(&env);
    const char *token = api_config_has_token(http) ? http->token : api->generated_token;
    const char *header = http_header(request, "Authorization");
    if (!token || !header || strncasecmp(header, scheme, strlen(scheme)) != 0)
        return 0;
    return digest_same_secret(header + strlen(scheme), token) ? TIDE_ADMIN : 0;
}

static void refuse(struct http_request *request, int status, const char *headers, tide_code code,
                   const char *message) {
    tide_error err;
    tide_fail(&err, code, "%s", message);
    http_respond_error(request, status, headers, &err);
}

/* These two are answered here, so that they work while every thread waits for the database. */
static bool answer_probe(struct api *api, struct http_request *request) {
    bool asks_ready = text_equal(request->path, "/readyz");
    if (!asks_ready && !text_equal(request->path, "/healthz"))
        return false;
    tide_error err;
    if (asks_ready && !journal_is_ready(api->host->journal, &err))
        http_respond_error(request, 0, NULL, &err);
    else
        respond_json(request, 200, "{\"status\":\"ok\"}");
    return true;
}

static void on_request(struct http_request *request, void *arg) {
    struct api *api = arg;
    if (answer_probe(api, request))
        return;
    tide_role role = authenticate(api, request);
    SCOPED(buf) allowed = {0};
    const struct operation *operation =
        route_find(api->operations, request->method, request->path, &allowed);
    if (!role) {
        refuse(request, 0, "WWW-Authenticate: Bearer\r\n", TIDE_UNAUTHENTICATED,
               "send the header Authorization: Bearer TOKEN, with the right token");
    } else if (!operation && allowed.length > 0) {
        FREED char *header = mem_format("Allow: %s\r\n", buf_text(&allowed));
        refuse(request, 405, header, TIDE_INVALID, "this path does not take that method");
    } else if (!operation) {
        refuse(request, 0, NULL, TIDE_NOT_FOUND, "there is no such route");
    } else if (role < operation->spec->role) {
        refuse(request, 0, NULL, TIDE_FORBIDDEN, "your role does not allow this");
    } else {
        struct exchange *exchange = mem_alloc(sizeof *exchange);
        *exchange = (struct exchange){
            .task.run = perform,
            .api = api,
            .request = request,
            .call = {.host = api->host, .operation = *operation, .actor = "api:token"}};
        api->in_hand++;
        pool_submit(api->threads, &exchange->task);
    }
}

static bool generate_token(struct api *api, const tide_env *env, tide_error *err) {
    FREED char *path = mem_format("%s/token", env->settings->core->data_dir);
    struct digest fresh;
    if (!digest_random(&fresh, err) ||
        !(api->generated_token = file_read_or_create(path, fresh.hex, err)))
        return false;
    secret_remember(api->generated_token);
    log_info("the API's token is in %s", path);
    return true;
}

static bool listen_for_requests(struct api *api, uv_loop_t *loop, tide_error *err) {
    SCOPED(tide_env) env = env_open(api->host, api->module, NULL);
    const struct http_config *http = api_config_of(&env);
    struct http_server_options options = {
        .listen = http->listen, .on_request = on_request, .arg = api};
    return (api_config_has_token(http) || generate_token(api, &env, err)) &&
           (api->threads = pool_new(THREADS, err)) &&
           (api->server = http_server_start(loop, &options, err));
}

struct api *api_start(uv_loop_t *loop, struct host *host, tide_error *err) {
    struct api *api = mem_alloc(sizeof *api);
    int result = uv_async_init(loop, &api->wake, on_wake);
    if (result != 0) {
        free(api);
        tide_fail(err, TIDE_FAILED, "cannot start the API: %s", uv_strerror(result));
        return NULL;
    }
    api->wake.data = api;
    api->host = host;
    api->module = modules_index_of(host->modules, &api_module);
    api->operations = operations_of(host->modules);
    cancel_init(&api->closing);
    sync_init(&api->mutex, NULL);
    if (listen_for_requests(api, loop, err))
        return api;
    close_if_done(api);
    return NULL;
}

const char *api_url(const struct api *api) {
    return http_server_url(api->server);
}

void api_close(struct api *api) {
    http_server_close(TAKE(api->server));
    cancel_raise(&api->closing);
    close_if_done(api);
}
