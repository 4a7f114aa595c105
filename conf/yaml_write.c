#include "conf/yaml_write.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/json.h"
#include "base/text.h"
#include "conf/yaml_json.h"

enum { INDENT = 2 };

/* YAML forbids these, or takes them for the end of a line. */
static bool needs_escape(int32_t code) {
    return code < ' ' || (code >= 0x7F && code <= 0xA0) || code == 0x2028 || code == 0x2029 ||
           code == 0xFEFF || code == 0xFFFE || code == 0xFFFF;
}

/* Other programs' parsers take more of these words for something else than ours does. */
static bool is_keyword(const char *text) {
    static const char *const keywords[] = {"null", "true", "false", "yes", "no",
                                           "on",   "off",  "y",     "n"};
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (strcasecmp(text, keywords[i]) == 0)
            return true;
    return false;
}

static bool can_be_plain(const char *text) {
    size_t length = strlen(text);
    int32_t code = 0;
    for (size_t at = 0, size = 0; at < length; at += size) {
        size = text_decode(text + at, length - at, &code);
        bool is_letter = code > 0x7F ? !needs_escape(code) : isalpha(code);
        if (!is_letter && (at == 0 || code > 0x7F || !strchr("0123456789_-./() ", code)))
            return false;
    }
    return length > 0 && code != ' ' && !is_keyword(text);
}

static void write_text(struct buf *out, const char *text, bool is_key) {
    if (can_be_plain(text)) {
        buf_add_text(out, text);
        return;
    }
    buf_add_char(out, '"');
    for (size_t at = 0, size = 0, length = strlen(text); at < length; at += size) {
        int32_t code = 0;
        size = text_decode(text + at, length - at, &code);
        if (code == '"' || code == '\\' || code == '\n')
            buf_printf(out, "\\%c", code == '\n' ? 'n' : code);
        else if (needs_escape(code))
            buf_printf(out, "\\u%04X", (unsigned)code);
        else if (!is_key && text_starts_with(text + at, "${"))
            buf_add_text(out, "$$");
        else
            buf_add(out, text + at, size);
    }
    buf_add_char(out, '"');
}

static bool is_block(const json_t *value) {
    return json_object_size(value) + json_array_size(value) > 0;
}

/* Writes from where the line stands to the end of the value's last line. */
static void write_value(struct buf *out, json_t *value, int indent);

static void write_members(struct buf *out, json_t *object, int indent) {
    int margin = 0;
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (object, key, value) {
        buf_printf(out, "%*s", margin, "");
        margin = indent;
        write_text(out, key, true);
        buf_printf(out, is_block(value) ? ":\n%*s" : ":%*s", is_block(value) ? indent + INDENT : 1,
                   "");
        write_value(out, value, indent + INDENT);
    }
}

static void write_value(struct buf *out, json_t *value, int indent) {
    if (json_object_size(value) > 0)
        write_members(out, value, indent);
    for (size_t i = 0; i < json_array_size(value); i++) {
        buf_printf(out, "%*s- ", i ? indent : 0, "");
        write_value(out, json_array_get(value, i), indent + INDENT);
    }
    if (is_block(value))
        return;
    FREED char *as_json = json_is_string(value) ? NULL : json_write(value);
    if (as_json)
        buf_add_text(out, as_json);
    else
        write_text(out, json_string_value(value), false);
    buf_add_char(out, '\n');
}

char *yaml_write(json_t *root) {
    SCOPED(buf) out = {0};
    write_value(&out, root, 0);
    return buf_take(&out);
}

bool yaml_can_write(json_t *root) {
    SCOPED(buf) out = {0};
    write_value(&out, root, 0);
    size_t line = 0;
    tide_error unreadable;
    json_auto_t *read_back = yaml_json_read(&out, YAML_FROM_REQUEST, &line, &unreadable);
    return json_equal(read_back, root);
}
