#include "executor/xxl/admins.h"

#include "executor/host.h"
#include "executor/journal.h"
#include "executor/xxl/wire.h"

#define LAST_REST_MS 10

bool admins_call(struct http_client *client, const struct xxl_config *config, size_t admin,
                 const char *path, const json_t *body, struct cancel *cancel, tide_error *err) {
    struct xxl_peer peer = {client, config->executor.admins.items[admin], config->access_token,
                            config->executor.appname};
    SCOPED(xxl_reply) reply = {0};
    if (xxl_call(&peer, path, body, cancel, &reply, err) &&
        (reply.code == XXL_OK || tide_fail(err, TIDE_FAILED, "it refused: %.300s", reply.message)))
        return true;
    return tide_wrap(err, "%s", peer.url);
}

void admins_rest(const tide_env *env, int64_t ms) {
    tide_error stopped; /* The caller returns either way. */
    (void)tide_sleep(env, journal_is_drained(env->host->journal) ? LAST_REST_MS : ms, &stopped);
}
