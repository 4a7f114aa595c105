#include "jobs/dingtalk/link.h"

#include <string.h>

#include "base/form.h"
#include "base/json.h"
#include "base/scan.h"
#include "base/text.h"

#define ID_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"
#define USE_THE_ID "give the id that the sheet shows under Menu, Spreadsheet, Document info"

enum { ID_LIMIT = 128 };

static const struct {
    const char *path, *what;
} unreadable[] = {
    {"/i/p/", "a public share link, which the API cannot follow"},
    {"/i/spaces/", "a link to a knowledge base, not to a sheet in it"},
    {"/document/", "a link to a text document or a stored file, not to a sheet"},
    {"/notable/share/form/", "a link to a form, not to the table that it fills"},
};

void link_drop(struct link *link) {
    free(link->id);
    free(link->url);
    free(link->sheet_id);
}

static bool is_id(const char *text, size_t length) {
    return length > 0 && length <= ID_LIMIT && strspn(text, ID_CHARACTERS) == length;
}

/* Copying from a chat brings words, brackets and full-width stops along. */
static char *find_url(const char *text) {
    const char *start = strcasestr(text, "https://");
    start = start ? start : strcasestr(text, "http://");
    start = start ? start : text;
    size_t length = 0;
    while (start[length] > ' ' && start[length] < 0x7F && !strchr("<>\"')]", start[length]))
        length++;
    return mem_strndup(start, length);
}

static char *open_sheet_id(const char *path) {
    const char *query = strchr(path, '?');
    json_auto_t *outer = json_object();
    json_auto_t *inner = json_object();
    tide_error ignored; /* A damaged tracking parameter is no reason to refuse the link. */
    if (!query || !form_parse(query + 1, strcspn(query + 1, "#"), outer, &ignored))
        return NULL;
    const char *framed = json_get_text(outer, "iframeQuery");
    if (!framed || !form_parse(framed, strlen(framed), inner, &ignored))
        return NULL;
    const char *id = json_get_text(inner, "sheetId");
    return id && *id ? mem_strdup(id) : NULL;
}

static bool parse_path(const char *path, struct link *link, tide_error *err) {
    for (size_t i = 0; i < COUNT_OF(unreadable); i++)
        if (text_starts_with(path, unreadable[i].path))
            return tide_fail(err, TIDE_INVALID, "this is %s; " USE_THE_ID, unreadable[i].what);
    if (text_starts_with(path, "/spreadsheetv2/"))
        return true;
    size_t length = scan_word(&path, "/i/nodes/") ? strcspn(path, "/?#.,;") : 0;
    if (!is_id(path, length))
        return tide_fail(err, TIDE_INVALID, "this link names no document; " USE_THE_ID);
    link->id = mem_strndup(path, length);
    link->sheet_id = open_sheet_id(path);
    return true;
}

bool link_parse(const char *pasted, struct link *link, tide_error *err) {
    FREED char *text = text_trimmed(pasted);
    if (is_id(text, strlen(text))) {
        link->id = TAKE(text);
        return true;
    }
    const char *first = strcasestr(text, "dingtalk.com/");
    if (first && strcasestr(first + 1, "dingtalk.com/"))
        return tide_fail(err, TIDE_INVALID, "this holds several links; give them as a list");
    FREED char *url = find_url(text);
    const char *at = url;
    if (!scan_word(&at, "https://"))
        scan_word(&at, "http://");
    link->url = mem_format("https://%s", at);
    if (!(scan_word(&at, "alidocs.dingtalk.com") || scan_word(&at, "docs.dingtalk.com")) ||
        (*at && *at != '/'))
        return tide_fail(err, TIDE_INVALID,
                         "this is neither a link to alidocs.dingtalk.com nor a document's id");
    return parse_path(at, link, err);
}
