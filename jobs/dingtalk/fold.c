#include "jobs/dingtalk/fold.h"

#include <ctype.h>
#include <string.h>
#include <utf8proc.h>

#include "base/text.h"

/* Reads the character at `*at` and moves past it. */
static inline int32_t next_code(const char **at) {
    int32_t code = (unsigned char)**at;
    size_t length = code < 0x80 ? 1 : text_decode(*at, strnlen(*at, 4), &code);
    *at += MAX(length, 1);
    return code;
}

static inline bool is_blank(int32_t code) {
    if (code > ' ' && code < 0x80)
        return false;
    if (code < 0x2000)
        return text_is_blank(code);
    return text_is_blank(code) || code <= 0x200F || (code >= 0x2028 && code <= 0x202F) ||
           (code >= 0x205F && code <= 0x2069);
}

bool fold_is_blank(const char *text) {
    while (*text)
        if (!is_blank(next_code(&text)))
            return false;
    return true;
}

const char *fold_trim(struct buf *out, const char *text) {
    const char *start = NULL;
    const char *end = NULL;
    while (*text) {
        const char *here = text;
        if (!is_blank(next_code(&text))) {
            start = start ? start : here;
            end = text;
        }
    }
    buf_truncate(out, 0);
    if (start)
        buf_add(out, start, (size_t)(end - start));
    return buf_text(out);
}

/* ASCII and the common Han characters, which NFKC leaves alone: nearly all cells. */
static bool is_plain(const char *text) {
    while (*text) {
        int32_t code = next_code(&text);
        if (code >= 0x80 && (code < 0x4E00 || code > 0x9FFF))
            return false;
    }
    return true;
}

static bool is_superscript(int32_t code) {
    return code == 0xB2 || code == 0xB3 || code == 0xB9 || (code >= 0x2070 && code <= 0x2079);
}

/* NFKC alone would turn 10² into 102, so a power gets a caret first. */
static char *normalized(const char *text) {
    SCOPED(buf) marked = {0};
    while (*text) {
        const char *here = text;
        if (is_superscript(next_code(&text)))
            buf_add_char(&marked, '^');
        buf_add(&marked, here, (size_t)(text - here));
    }
    char *normal = (char *)utf8proc_NFKC_Casefold((const uint8_t *)buf_text(&marked));
    return normal ? normal : buf_take(&marked);
}

static void fold(struct buf *out, const char *text, bool keep_spaces) {
    FREED char *normal = is_plain(text) ? NULL : normalized(text);
    buf_truncate(out, 0);
    buf_add_text(out, normal ? normal : text);
    char *to = out->data;
    bool gap = false;
    for (const char *at = buf_text(out); *at;) {
        const char *here = at;
        if (is_blank(next_code(&at))) {
            gap = keep_spaces && to > out->data;
            continue;
        }
        if (gap)
            *to++ = ' ';
        gap = false;
        for (; here < at; here++)
            *to++ = (char)(isascii(*here) ? tolower(*here) : *here);
    }
    buf_truncate(out, (size_t)(to - out->data));
}

const char *fold_cell(struct buf *out, const char *text) {
    fold(out, text, true);
    return buf_text(out);
}

const char *fold_header(struct buf *out, const char *text) {
    fold(out, text, false);
    while (out->length > 1 && strchr("*:", out->data[out->length - 1]))
        buf_truncate(out, out->length - 1);
    return buf_text(out) + (out->length > 1 && out->data[0] == '*');
}
