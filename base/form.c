#include "base/form.h"

#include <ctype.h>
#include <string.h>

#include "base/json.h"
#include "base/text.h"

static const char hex_digits[] = "0123456789ABCDEF";

static bool is_unreserved(unsigned char c) {
    return (c < 0x80 && isalnum(c)) || strchr("-._~", c);
}

static void add_encoded(struct buf *form, const char *text) {
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if (is_unreserved(*c))
            buf_add(form, c, 1);
        else
            buf_add(form, (char[]){'%', hex_digits[*c >> 4], hex_digits[*c & 15]}, 3);
    }
}

char *form_encode(const char *text) {
    struct buf encoded = {0};
    add_encoded(&encoded, text);
    return buf_take(&encoded);
}

void form_add(struct buf *form, const char *name, const char *value) {
    if (form->length > 0 && form->data[form->length - 1] != '?')
        buf_add_char(form, '&');
    add_encoded(form, name);
    buf_add_char(form, '=');
    add_encoded(form, value);
}

/* The value of a hex digit, or -1. */
static int hex_value(char c) {
    const char *digit = memchr(hex_digits, toupper((unsigned char)c), sizeof hex_digits - 1);
    return digit ? (int)(digit - hex_digits) : -1;
}

/* `plus` is what a `+` stands for. Errors never quote the text, which may be a secret. */
static bool decode(const char *text, size_t length, char plus, struct buf *out, tide_error *err) {
    for (size_t at = 0; at < length; at++) {
        char c = text[at];
        if (c == '+') {
            c = plus;
        } else if (c == '%') {
            if (length - at < 3 || hex_value(text[at + 1]) < 0 || hex_value(text[at + 2]) < 0)
                return tide_fail(err, TIDE_INVALID, "a %% is not followed by two hex digits");
            c = (char)(hex_value(text[at + 1]) * 16 + hex_value(text[at + 2]));
            at += 2;
        }
        if (c == '\0')
            return tide_fail(err, TIDE_INVALID, "a NUL is not allowed");
        buf_add_char(out, c);
    }
    return text_is_utf8(out->data, out->length) ||
           tide_fail(err, TIDE_INVALID, "the text is not UTF-8");
}

static bool parse_pair(const char *pair, size_t length, json_t *fields, tide_error *err) {
    const char *equals = memchr(pair, '=', length);
    size_t name_length = equals ? (size_t)(equals - pair) : length;
    SCOPED(buf) name = {0};
    SCOPED(buf) value = {0};
    if (!decode(pair, name_length, ' ', &name, err))
        return tide_wrap(err, "the name of a parameter");
    if (equals && !decode(equals + 1, length - name_length - 1, ' ', &value, err))
        return tide_wrap(err, "parameter \"%.64s\"", buf_text(&name));
    json_put(fields, buf_text(&name), json_text(buf_text(&value)));
    return true;
}

bool form_parse(const char *text, size_t length, json_t *fields, tide_error *err) {
    for (size_t at = 0; at < length;) {
        const char *next = memchr(text + at, '&', length - at);
        size_t pair_length = next ? (size_t)(next - (text + at)) : length - at;
        if (pair_length > 0 && !parse_pair(text + at, pair_length, fields, err))
            return false;
        at += pair_length + 1;
    }
    return true;
}

char *form_decode_segment(const char *text, size_t length, tide_error *err) {
    SCOPED(buf) segment = {0};
    return decode(text, length, '+', &segment, err) ? buf_take(&segment) : NULL;
}
