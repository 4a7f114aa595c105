#include "sandbox/control.h"

#include <string.h>

#include "base/field_parse.h"
#include "base/form.h"
#include "base/json.h"
#include "base/text.h"

static const struct control_route *find_route(const struct control_route *routes,
                                              const struct http_request *request, tide_error *err) {
    for (const struct control_route *route = routes; route->path; route++)
        if (text_equal(route->path, request->path) && text_equal(route->method, request->method))
            return route;
    tide_fail(err, TIDE_NOT_FOUND, "there is no %s %.200s", request->method, request->path);
    return NULL;
}

static json_t *run_route(const struct control_route *route, void *service, const struct zone *zone,
                         const struct http_request *request, tide_error *err) {
    json_auto_t *given = json_read_typed(request->body, request->body_length, err);
    if (!given || !form_parse(request->query, strlen(request->query), given, err))
        return NULL;
    if (!route->input.fields)
        return route->run(service, given, err);
    FIELDS void *input =
        field_parse(route->input, given, &(struct field_context){.zone = zone}, err);
    return input ? route->run(service, input, err) : NULL;
}

void control_serve(const struct control_route *routes, void *service, const struct zone *zone,
                   struct http_request *request) {
    tide_error err = {0};
    const struct control_route *route = find_route(routes, request, &err);
    json_auto_t *result = route ? run_route(route, service, zone, request, &err) : NULL;
    if (!result) {
        http_respond_error(request, 0, NULL, &err);
        return;
    }
    FREED char *body = json_write(result);
    http_respond(request,
                 &(struct http_response){.status = 200, .body = body, .body_length = strlen(body)});
}
