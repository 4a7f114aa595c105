#include "conf/scalar.h"

#include <string.h>
#include <strings.h>

#include "base/buf.h"
#include "base/json.h"
#include "base/text.h"

static const char NAME_CHARACTERS[] =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";

/* `inside` is what stands between `${` and `}`. */
static bool add_variable(struct buf *out, const char *inside, tide_error *err) {
    size_t name_length = strspn(inside, NAME_CHARACTERS);
    const char *rest = inside + name_length;
    if (name_length == 0 || (*rest && !text_starts_with(rest, ":-")))
        return tide_fail(err, TIDE_INVALID,
                         "write ${NAME} or ${NAME:-default}, or $${ for a plain ${");
    FREED char *name = mem_strndup(inside, name_length);
    const char *value = getenv(name);
    if (*rest && (!value || !*value))
        value = rest + strlen(":-");
    if (!value)
        return tide_fail(err, TIDE_INVALID, "the environment variable %s is not set", name);
    if (!text_is_utf8(value, strlen(value)))
        return tide_fail(err, TIDE_INVALID, "the environment variable %s is not UTF-8", name);
    buf_add_text(out, value);
    return true;
}

static json_t *read_text(const char *text, bool sealed, tide_error *err) {
    SCOPED(buf) out = {0};
    for (const char *open; (open = strstr(text, "${"));) {
        bool is_escaped = open > text && open[-1] == '$';
        buf_add(&out, text, (size_t)(open - text));
        text = open + strlen("${");
        if (is_escaped) {
            buf_add_char(&out, '{');
            continue;
        }
        if (sealed) {
            tide_fail(err, TIDE_INVALID,
                      "the environment is not read here; write $${ for a plain ${");
            return NULL;
        }
        const char *close = strchr(text, '}');
        FREED char *inside = mem_strndup(text, close ? (size_t)(close - text) : 0);
        if (!add_variable(&out, inside, err) || !close)
            return NULL;
        text = close + 1;
    }
    buf_add_text(&out, text);
    return json_text(buf_text(&out));
}

static json_t *read_exact_number(const char *text) {
    if (text[strspn(text, "-.0123456789")])
        return NULL;
    json_auto_t *number = json_loads(text, JSON_DECODE_ANY, NULL);
    FREED char *written = number ? json_write(number) : NULL;
    return text_equal(written, text) ? json_incref(number) : NULL;
}

json_t *scalar_read(const char *text, bool plain, bool sealed, tide_error *err) {
    if (!plain)
        return read_text(text, sealed, err);
    if (!*text || strcmp(text, "~") == 0 || strcasecmp(text, "null") == 0)
        return json_null();
    if (strcasecmp(text, "true") == 0 || strcasecmp(text, "false") == 0)
        return json_boolean(strcasecmp(text, "true") == 0);
    json_t *number = read_exact_number(text);
    return number ? number : read_text(text, sealed, err);
}
