/* modules.h: looking things up in a program's modules. Pure; any thread. */
#pragma once

#include "base/zone.h"
#include "executor/tidemark.h"

struct modules {
    const tide_module *const *all;
    size_t count;
};

/* Refuses a program whose tables are at odds: two things of one name, an operation with no role. */
bool modules_check(struct modules modules, tide_error *err);

size_t modules_index_of(struct modules modules, const tide_module *module); /* It must be there. */

struct found_handler {
    const tide_handler *handler; /* NULL if there is none. */
    size_t module;               /* The index of the one that has it. */
};

/* An unknown name is TIDE_INVALID, with the nearest known one. */
struct found_handler modules_find_handler(struct modules modules, const char *name,
                                          tide_error *err);

/* The handler's checked parameters, for field_free. Errors start with "params". */
void *handler_parse_params(const tide_handler *handler, json_t *params, const struct zone *zone,
                           tide_error *err);
/* Lays `extra`, which may be NULL, over the JSON text `given`, checks the whole against the handler
 * of that name, and returns it as the text to store. */
char *modules_accept_params(struct modules modules, const char *name, const char *given,
                            json_t *extra, const struct zone *zone, tide_error *err);
