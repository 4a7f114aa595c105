#include "jobs/generic/pairs.h"

#include <ctype.h>
#include <string.h>

#include "base/json.h"
#include "base/secret.h"

char *pairs_text(const json_t *value) {
    return json_is_string(value) ? mem_strdup(json_string_value(value)) : json_write(value);
}

static bool is_secret_name(const char *name) {
    static const char *const signs[] = {"auth", "cookie", "credential", "key",  "pass",
                                        "pwd",  "secret", "sign",       "token"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strcasestr(name, signs[i]))
            return true;
    return false;
}

static void remember_url_password(const char *text) {
    const char *scheme_end = strstr(text, "://");
    const char *colon = scheme_end ? strchr(scheme_end + 1, ':') : NULL;
    const char *at = colon ? memrchr(colon, '@', strcspn(colon, "/")) : NULL;
    FREED char *password = at ? mem_strndup(colon + 1, (size_t)(at - colon - 1)) : NULL;
    secret_remember(password);
}

void pairs_remember_secret(const char *name, const char *value) {
    remember_url_password(value);
    if (!is_secret_name(name))
        return;
    secret_remember(value);
    const char *space = strrchr(value, ' '); /* "Bearer TOKEN" is quoted by its last word. */
    secret_remember(space ? space + 1 : NULL);
}

static bool accept_one(const char *name, json_t *value, const char *name_signs, tide_error *err) {
    size_t length = 0;
    while (name[length] &&
           (isalnum((unsigned char)name[length]) || strchr(name_signs, name[length])))
        length++;
    /* What follows may be a value that has run into its name, and so a secret. */
    if (name[length] || length == 0)
        return tide_fail(err, TIDE_INVALID,
                         "%.*s: write NAME: value, with a name of letters, digits and %s",
                         (int)length, name, name_signs);
    /* YAML has forgotten whether it was spelt true or True. */
    if (!json_is_string(value) && !json_is_number(value))
        return tide_fail(err, TIDE_INVALID, "%s: must be text; put it in quotes", name);
    FREED char *text = pairs_text(value);
    pairs_remember_secret(name, text);
    return true;
}

bool pairs_accept(json_t *map, const char *name_signs, tide_error *err) {
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (map, name, value)
        if (!accept_one(name, value, name_signs, err))
            return false;
    return true;
}

void pairs_add(struct pairs *pairs, char *line) {
    pairs->lines = mem_resize(pairs->lines, pairs->count + 2, sizeof *pairs->lines);
    pairs->lines[pairs->count++] = line;
    pairs->lines[pairs->count] = NULL;
}

void pairs_drop(struct pairs *pairs) {
    for (size_t i = 0; i < pairs->count; i++)
        free(pairs->lines[i]);
    free(pairs->lines);
}
