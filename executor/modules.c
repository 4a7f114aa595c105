#include "executor/modules.h"

#include <string.h>

#include "base/field_parse.h"
#include "base/json.h"
#include "base/text.h"
#include "executor/run.h"

enum { NAME_LIMIT = 100 };

const char *tide_role_name(tide_role role) {
    static const char *const names[] = {
        [TIDE_VIEWER] = "viewer", [TIDE_OPERATOR] = "operator", [TIDE_ADMIN] = "admin"};
    return names[role];
}

static bool claim_name(json_t *taken, const char *kind, const char *name, tide_error *err) {
    if (!name || !*name || strlen(name) > NAME_LIMIT || !text_is_utf8(name, strlen(name)))
        return tide_fail(err, TIDE_FAILED, "a %s needs a name of up to %d bytes", kind, NAME_LIMIT);
    FREED char *key = mem_format("%s \"%s\"", kind, name);
    if (json_object_get(taken, key))
        return tide_fail(err, TIDE_FAILED, "the %s is declared twice", key);
    json_put(taken, key, json_true());
    return true;
}

static bool check_module(const tide_module *module, json_t *taken, tide_error *err) {
    for (const tide_handler *const *each = module->handlers; each && *each; each++)
        if (!claim_name(taken, "handler", (*each)->name, err))
            return false;
    for (const tide_field *field = module->config.fields; field && field->name; field++)
        if (!claim_name(taken, "configuration key", field->name, err))
            return false;
    for (const tide_operation *each = module->operations; each && each->command; each++) {
        if (!claim_name(taken, "command", each->command, err) ||
            (each->route && !claim_name(taken, "route", each->route, err)))
            return false;
        if (each->role < TIDE_VIEWER || each->role > TIDE_ADMIN)
            return tide_fail(err, TIDE_FAILED, "the operation \"%s\" has no role", each->command);
    }
    return true;
}

bool modules_check(struct modules modules, tide_error *err) {
    json_auto_t *taken = json_object();
    for (size_t i = 0; i < modules.count; i++) {
        if (!claim_name(taken, "module", modules.all[i]->name, err))
            return false;
        if (!check_module(modules.all[i], taken, err))
            return tide_wrap(err, "module \"%s\"", modules.all[i]->name);
    }
    return true;
}

size_t modules_index_of(struct modules modules, const tide_module *module) {
    size_t index = 0;
    while (modules.all[index] != module)
        index++;
    return index;
}

static const char *nearest_handler(struct modules modules, const char *name) {
    struct nearest nearest = {.typed = name};
    for (size_t i = 0; i < modules.count; i++)
        for (const tide_handler *const *each = modules.all[i]->handlers; each && *each; each++)
            nearest_offer(&nearest, (*each)->name);
    return nearest.best;
}

struct found_handler modules_find_handler(struct modules modules, const char *name,
                                          tide_error *err) {
    for (size_t i = 0; i < modules.count; i++)
        for (const tide_handler *const *each = modules.all[i]->handlers; each && *each; each++)
            if (strcmp((*each)->name, name) == 0)
                return (struct found_handler){*each, i};
    const char *nearest = nearest_handler(modules, name);
    if (nearest)
        tide_fail(err, TIDE_INVALID, "no handler is named \"%.100s\"; did you mean \"%s\"?", name,
                  nearest);
    else
        tide_fail(err, TIDE_INVALID, "this program has no handlers");
    return (struct found_handler){0};
}

void *handler_parse_params(const tide_handler *handler, json_t *params, const struct zone *zone,
                           tide_error *err) {
    FIELDS void *values =
        field_parse(handler->params, params, &(struct field_context){.zone = zone}, err);
    if (!values)
        tide_fail(err, TIDE_INVALID, "params.%s", err->text);
    else if (handler->check && !handler->check(values, err))
        tide_fail(err, TIDE_INVALID, "params: %s", err->text);
    else
        return TAKE(values);
    return NULL;
}

char *modules_accept_params(struct modules modules, const char *name, const char *given,
                            json_t *extra, const struct zone *zone, tide_error *err) {
    const tide_handler *handler = modules_find_handler(modules, name, err).handler;
    if (!handler) {
        tide_wrap(err, "handler");
        return NULL;
    }
    json_auto_t *under = json_read_typed(given, strlen(given), err);
    if (!under) {
        tide_wrap(err, "params");
        return NULL;
    }
    json_auto_t *params = json_overlaid(under, extra);
    FREED char *text = json_write(params);
    if (strlen(text) > RUN_PARAMS_LIMIT) {
        tide_fail(err, TIDE_TOO_LARGE, "params: are %zu bytes; the limit is 64 KiB", strlen(text));
        return NULL;
    }
    FIELDS void *values = handler_parse_params(handler, params, zone, err);
    return values ? TAKE(text) : NULL;
}
