/* control.h: the routes under /sandbox/, by which a test steers a simulated service. */
#pragma once

#include "base/field.h"
#include "base/http_server.h"
#include "base/zone.h"

struct control_route {
    const char *method;
    const char *path;
    /* `input` is the struct that the table describes, and lasts for the call. Returns a new
     * reference, or NULL with `err` set. */
    json_t *(*run)(void *service, const void *input, tide_error *err);
    tide_table input; /* With no table, `input` is the unchecked JSON object. */
};

/* Answers `request` from `routes`, which end with {0}. Typed times are in `zone`. */
void control_serve(const struct control_route *routes, void *service, const struct zone *zone,
                   struct http_request *request);
