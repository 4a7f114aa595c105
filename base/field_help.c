#include "base/field_help.h"

#include "base/json.h"

static const char *type_name(const tide_field *field) {
    static const char *const types[] = {
        [TIDE_TEXT] = "text",     [TIDE_INT] = "number",  [TIDE_BOOL] = "boolean",
        [TIDE_CHOICE] = "choice", [TIDE_TIME] = "time",   [TIDE_TEXTS] = "texts",
        [TIDE_LIST] = "list",     [TIDE_OBJECT] = "json", [TIDE_SECTION] = "section",
    };
    static const char *const formats[] = {
        [TIDE_ID] = "id", [TIDE_PATH] = "path", [TIDE_SECRET] = "secret", [TIDE_FILE] = "file"};
    if (field->type == TIDE_TEXTS && field->format == TIDE_ID)
        return "ids";
    return field->format == TIDE_PLAIN ? types[field->type] : formats[field->format];
}

static json_t *describe_choices(const char *const *choices) {
    json_t *names = json_array();
    for (; *choices; choices++)
        if (**choices)
            json_push(names, json_text(*choices));
    return names;
}

static json_t *describe(const tide_field *field) {
    json_t *json = json_object();
    json_put(json, "name", json_text(field->name));
    json_put(json, "type", json_text(type_name(field)));
    json_put(json, "required", json_boolean(field->required));
    if (field->fallback)
        json_put(json, "default", json_text(field->fallback));
    if (field->type == TIDE_INT && (field->min || field->max))
        json_put(json, "min", json_integer(field->min));
    if (field->max)
        json_put(json, "max", json_integer(field->max));
    if (field->choices)
        json_put(json, "choices", describe_choices(field->choices));
    json_put(json, "help", json_text(field->help));
    return json;
}

json_t *field_describe(const tide_field *fields) {
    json_t *all = json_array();
    for (const tide_field *field = fields; field && field->name; field++)
        json_push(all, describe(field));
    return all;
}
