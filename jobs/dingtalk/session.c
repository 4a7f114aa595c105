#include "jobs/dingtalk/session.h"

#include "base/json.h"
#include "base/secret.h"
#include "base/text.h"
#include "executor/env.h"
#include "jobs/dingtalk/config.h"

enum {
    /* The service allows an app 20 calls a second, and advises 100 a minute for a document. */
    DOCUMENTS_AT_FULL_PACE = 10,
    LONGEST_NAP_MS = 200,
};
#define RENEW_EARLY_MS (5 * MINUTE_MS)

/* Times are monotonic. */
struct session {
    struct http_client *http;
    pthread_mutex_t mutex;
    char *token;
    char *token_owner; /* A reload may name another app. */
    int64_t renew_ms;
    int64_t next_ms;
    json_t *next_by_document; /* Only those whose next turn is still to come. */
};

void *session_start(UNUSED const tide_env *env) {
    struct session *session = mem_alloc(sizeof *session);
    session->http = http_client_new();
    session->next_by_document = json_object();
    sync_init(&session->mutex, NULL);
    return session;
}

void session_stop(void *state) {
    struct session *session = state;
    http_client_free(session->http);
    sync_destroy(&session->mutex, NULL);
    free(session->token);
    free(session->token_owner);
    json_decref(session->next_by_document);
    free(session);
}

struct http_client *session_http(const tide_env *env) {
    return ((struct session *)tide_state(env))->http;
}

static int64_t monotonic_ms(const tide_env *env) {
    return clock_monotonic_ms(env_clock(env));
}

static char *configured_app(const tide_env *env) {
    const struct dingtalk_config *config = dingtalk_config(env);
    return mem_format("%s\n%s\n%s", config->base_url, config->app_key, config->app_secret);
}

char *session_token(const tide_env *env) {
    struct session *session = tide_state(env);
    FREED char *app = configured_app(env);
    int64_t now_ms = monotonic_ms(env);
    LOCKED(&session->mutex);
    bool is_good = text_equal(session->token_owner, app) && now_ms < session->renew_ms;
    return is_good ? mem_strdup(session->token) : NULL;
}

void session_keep_token(const tide_env *env, const char *token, int64_t life_ms) {
    struct session *session = tide_state(env);
    FREED char *app = configured_app(env);
    int64_t now_ms = monotonic_ms(env);
    secret_remember(token);
    LOCKED(&session->mutex);
    mem_replace(&session->token, token);
    mem_replace(&session->token_owner, app);
    session->renew_ms = now_ms + MAX(life_ms - RENEW_EARLY_MS, life_ms / 2);
}

void session_forget_token(const tide_env *env, const char *token) {
    struct session *session = tide_state(env);
    LOCKED(&session->mutex);
    if (text_equal(session->token, token))
        mem_replace(&session->token, NULL);
}

void session_hold(const tide_env *env, int64_t ms) {
    struct session *session = tide_state(env);
    int64_t until_ms = monotonic_ms(env) + ms;
    LOCKED(&session->mutex);
    session->next_ms = MAX(session->next_ms, until_ms);
}

/* Returns 0, or how long the turn is away. */
static int64_t take_turn(struct session *session, const char *document, int64_t pace_ms,
                         int64_t now_ms) {
    LOCKED(&session->mutex);
    json_t *documents = session->next_by_document;
    int64_t due_ms =
        MAX(session->next_ms, (int64_t)json_integer_value(json_object_get(documents, document)));
    if (due_ms > now_ms)
        return due_ms - now_ms;
    const char *key = NULL;
    json_t *next = NULL;
    void *spare = NULL;
    json_object_foreach_safe(documents, spare, key, next) {
        if (json_integer_value(next) <= now_ms)
            mem_require(json_object_del(documents, key) == 0);
    }
    session->next_ms = now_ms + pace_ms / DOCUMENTS_AT_FULL_PACE;
    json_put(documents, document, json_integer(now_ms + pace_ms));
    return 0;
}

bool session_await_turn(const tide_env *env, const char *document, tide_error *err) {
    /* In naps, since a sleep is in real time and the turn is by the injected clock. */
    for (;;) {
        int64_t wait_ms =
            take_turn(tide_state(env), document, dingtalk_config(env)->pace_ms, monotonic_ms(env));
        if (wait_ms == 0)
            return tide_continue(env, err);
        if (!tide_sleep(env, MIN(wait_ms, LONGEST_NAP_MS), err))
            return false;
    }
}
