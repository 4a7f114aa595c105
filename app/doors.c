#include "app/doors.h"

#include <string.h>

#include "app/handoff.h"
#include "base/json.h"
#include "executor/door.h"

/* Each waits for a commit, which they share. The servers bound the requests that wait for them. */
enum { THREADS = 64 };

struct entrance {
    struct doors *doors;
    size_t module;
    struct http_server *server; /* Or NULL. */
};

struct doors {
    struct host *host;
    struct handoff *handoff;
    struct entrance entrances[]; /* One for each module. */
};

struct visit {
    struct errand errand;
    struct host *host;
    size_t module;
    struct http_request *request;
    char *reply;
};

static void answer(struct errand *errand, struct cancel *closing) {
    struct visit *visit = CONTAINER_OF(errand, struct visit, errand);
    SCOPED(tide_env) env = env_open(visit->host, visit->module, closing);
    json_auto_t *reply =
        visit->host->modules.all[visit->module]->door->answer(&env, visit->request);
    visit->reply = json_write(reply);
}

static void respond(struct errand *errand) {
    struct visit *visit = CONTAINER_OF(errand, struct visit, errand);
    http_respond(visit->request, &(struct http_response){.status = 200,
                                                         .body = visit->reply,
                                                         .body_length = strlen(visit->reply)});
    free(visit->reply);
    free(visit);
}

static void on_request(struct http_request *request, void *arg) {
    const struct entrance *entrance = arg;
    struct visit *visit = mem_alloc(sizeof *visit);
    *visit = (struct visit){.errand = {.work = answer, .finish = respond},
                            .host = entrance->doors->host,
                            .module = entrance->module,
                            .request = request};
    handoff_submit(entrance->doors->handoff, &visit->errand);
}

static struct entrance *find_claimant(struct doors *doors, const char *path) {
    for (size_t i = 0; i < doors->host->modules.count; i++) {
        const struct tide_door *door = doors->host->modules.all[i]->door;
        if (!door || !door->claims)
            continue;
        SCOPED(tide_env) env = env_open(doors->host, i, NULL);
        if (door->claims(&env, path))
            return &doors->entrances[i];
    }
    return NULL;
}

bool doors_take(struct doors *doors, struct http_request *request) {
    struct entrance *entrance = find_claimant(doors, request->path);
    if (entrance)
        on_request(request, entrance);
    return entrance != NULL;
}

size_t doors_body_allowance(struct doors *doors, const struct http_request *head) {
    const struct entrance *entrance = find_claimant(doors, head->path);
    if (!entrance)
        return 0;
    const struct tide_door *door = doors->host->modules.all[entrance->module]->door;
    SCOPED(tide_env) env = env_open(doors->host, entrance->module, NULL);
    return door->body_allowance ? door->body_allowance(&env, head) : 0;
}

static bool open_entrance(struct entrance *entrance, uv_loop_t *loop, tide_error *err) {
    struct host *host = entrance->doors->host;
    const struct tide_door *door = host->modules.all[entrance->module]->door;
    SCOPED(tide_env) env = env_open(host, entrance->module, NULL);
    struct http_server_options options = {.listen =
                                              door && door->listen ? door->listen(&env) : NULL,
                                          .on_request = on_request,
                                          .arg = entrance};
    if (!options.listen)
        return true;
    if (!(entrance->server = http_server_start(loop, &options, err)))
        return false;
    door->listening(&env, http_server_url(entrance->server));
    return true;
}

struct doors *doors_open(uv_loop_t *loop, struct host *host, tide_error *err) {
    struct doors *doors = mem_alloc(sizeof *doors + host->modules.count * sizeof(struct entrance));
    doors->host = host;
    bool opened = (doors->handoff = handoff_new(loop, THREADS, err)) != NULL;
    for (size_t i = 0; opened && i < host->modules.count; i++) {
        doors->entrances[i] = (struct entrance){doors, i, NULL};
        opened = open_entrance(&doors->entrances[i], loop, err);
    }
    if (opened)
        return doors;
    doors_close(doors);
    return NULL;
}

void doors_close(struct doors *doors) {
    if (!doors)
        return;
    for (size_t i = 0; i < doors->host->modules.count; i++)
        if (doors->entrances[i].server)
            http_server_close(doors->entrances[i].server);
    handoff_close(doors->handoff);
    free(doors);
}
