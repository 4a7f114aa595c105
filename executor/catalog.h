/* catalog.h: the handlers that one reading of the configuration offers: the program's own, those
 * that the file defines, and its aliases. Pure; any thread, once it is complete. */
#pragma once

#include "base/mem.h"
#include "base/zone.h"
#include "executor/modules.h"

/* An entry of the file's `aliases`. */
struct alias {
    const char *name, *handler;
    json_t *params;   /* Their name -> ours, or null to leave it out. */
    const char *text; /* The parameter that takes a text which is not JSON. */
};
extern const tide_field alias_fields[];

/* A handler under one name. */
struct offer {
    const char *name;
    tide_handler handler;
    size_t module;             /* The index of the one that has it. */
    const struct alias *alias; /* Or NULL. */
};

struct tide_catalog {
    struct offer *offers;
    size_t count;
};

tide_catalog *catalog_new(struct modules modules);
void catalog_free(tide_catalog *catalog); /* Accepts NULL. */
DEFINE_DROP(tide_catalog, catalog_free)

bool catalog_add(tide_catalog *catalog, const tide_handler *handler, size_t module,
                 tide_error *err);
/* `aliases` must outlive the catalog. An error starts with the key's path. */
bool catalog_add_aliases(tide_catalog *catalog, tide_list aliases, tide_error *err);

/* An unknown name is TIDE_INVALID, with the nearest known one. */
const struct offer *catalog_find(const tide_catalog *catalog, const char *name, tide_error *err);

/* A new reference to `params` under the names that the handler knows. */
json_t *offer_rename_params(const struct offer *offer, json_t *params);
/* The handler's checked parameters, for field_free. Errors start with "params". */
void *offer_parse_params(const struct offer *offer, json_t *params, const struct zone *zone,
                         tide_error *err);
/* Parameters from one text, which is how xxl-job has them. Errors start with "params". */
json_t *offer_read_params(const struct offer *offer, const char *text, tide_error *err);

/* Lays `extra`, which may be NULL, over the JSON text `given`, and returns the text to store. */
char *params_merge(const char *given, json_t *extra, tide_error *err);
/* The same, if the handler of that name takes them. */
char *catalog_accept_params(const tide_catalog *catalog, const char *name, const char *given,
                            json_t *extra, const struct zone *zone, tide_error *err);
