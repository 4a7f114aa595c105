/* Reading JSON with every digit kept. jansson does the parsing, after one pass has put the numbers
 * that it would round out of its way. */
#include <string.h>

#include "base/buf.h"
#include "base/json.h"
#include "base/text.h"
#include "jobs/sqltask/statement.h"

#define DIGITS "0123456789"

static size_t string_length(const char *text) {
    size_t length = 1;
    while (text[length] && text[length] != '"')
        length += text[length] == '\\' && text[length + 1] ? 2 : 1;
    return length + (text[length] == '"');
}

/* By JSON's grammar, so that what is not a number is still there for jansson to refuse. */
static size_t number_length(const char *text) {
    const char *at = text + (*text == '-');
    if (strspn(at, DIGITS) == 0)
        return 0;
    at += *at == '0' ? 1 : strspn(at, DIGITS);
    if (*at == '.' && strspn(at + 1, DIGITS) > 0)
        at += 1 + strspn(at + 1, DIGITS);
    if (*at == 'e' || *at == 'E') {
        const char *digits = at + 1 + (at[1] == '+' || at[1] == '-');
        if (strspn(digits, DIGITS) > 0)
            at = digits + strspn(digits, DIGITS);
    }
    return (size_t)(at - text);
}

static void add_number(struct buf *out, const char *text, size_t length) {
    FREED char *number = mem_strndup(text, length);
    int64_t whole = 0;
    if (text_to_int(number, &whole))
        buf_add_text(out, number);
    else
        buf_printf(out, "{\"decimal\":\"%s\"}", number);
}

static bool protect_numbers(const char *text, struct buf *out, tide_error *err) {
    int depth = 0;
    for (size_t length = 0; *text; text += length) {
        if ((length = number_length(text)) > 0) {
            add_number(out, text, length);
            continue;
        }
        depth += (*text == '[' || *text == '{') - (*text == ']' || *text == '}');
        if (depth > JSON_DEPTH_LIMIT)
            return tide_fail(err, TIDE_INVALID, "JSON is nested deeper than %d levels",
                             JSON_DEPTH_LIMIT);
        length = *text == '"' ? string_length(text) : 1;
        buf_add(out, text, length);
    }
    return true;
}

json_t *statement_read_json(const char *text, tide_error *err) {
    if (!text || !text[strspn(text, " \t\r\n")])
        return json_null();
    SCOPED(buf) protected = {0};
    if (!protect_numbers(text, &protected, err))
        return NULL;
    json_error_t why;
    json_t *value =
        json_loads(buf_text(&protected), JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &why);
    if (!value && json_error_code(&why) == json_error_null_character)
        tide_fail(err, TIDE_INVALID, "a text cannot hold \\u0000; send hex digits to UNHEX(?)");
    else if (!value)
        tide_fail(err, TIDE_INVALID, "not valid JSON: %s", why.text);
    return value;
}
