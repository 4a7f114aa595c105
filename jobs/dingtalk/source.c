#include "jobs/dingtalk/source.h"

#include "base/buf.h"
#include "base/json.h"
#include "base/text.h"
#include "jobs/dingtalk/ai_table.h"
#include "jobs/dingtalk/link.h"
#include "jobs/dingtalk/service.h"
#include "jobs/dingtalk/spreadsheet.h"

#define NEITHER_KIND                                                                            \
    "it is neither a spreadsheet nor an AI table; if it is an uploaded Excel file, convert it " \
    "to an online spreadsheet"

/* One source_list. */
struct listing {
    struct source *source;
    const struct sync *sync;
    struct source_sheets sheets;
    bool *found;      /* For each of the sync's `sheets`. */
    struct buf names; /* Of all that there are, for an error. */
};

void source_sheets_drop(struct source_sheets *sheets) {
    for (size_t i = 0; i < sheets->count; i++) {
        free(sheets->items[i].workbook_id);
        free(sheets->items[i].sheet_id);
        free(sheets->items[i].name);
    }
    free(sheets->items);
    *sheets = (struct source_sheets){0};
}

static void listing_drop(struct listing *listing) {
    source_sheets_drop(&listing->sheets);
    free(listing->found);
    buf_drop(&listing->names);
}

static bool has_node(const json_t *reply, UNUSED const void *arg) {
    return json_get_text(json_object_get(reply, "node"), "nodeId") != NULL;
}

static bool look_up(struct source *source, struct link *link, tide_error *err) {
    json_auto_t *body = json_pack("{ss}", "url", link->url);
    struct service_call call = {link->url, "/v2.0/wiki/nodes/queryByUrl", .body = body,
                                .is_whole = has_node};
    json_auto_t *reply = service_send(source, &call, err);
    if (reply)
        link->id = mem_strdup(json_get_text(json_object_get(reply, "node"), "nodeId"));
    else if (source->fault.code && !source->fault.retry)
        tide_wrap(err, "this form of link has to be looked up, which failed; the id under Menu, "
                       "Spreadsheet, Document info needs no look-up");
    return reply != NULL;
}

static json_t *list_as(struct source *source, const char *id, enum document_kind kind,
                       enum refusal_kind *refusal, tide_error *err) {
    FREED char *path = service_path(kind, id, NULL, "");
    struct service_call call = {id, path, .is_whole = service_is_list, .arg = "id"};
    json_t *reply = service_send(source, &call, err);
    *refusal = call.refusal;
    return reply;
}

/* Asking as one kind and then as the other costs less than a look-up, and needs no permission that
 * reading does not. What the service says of the wrong kind is not certain, so any refusal that
 * could mean it leads to the second try. */
static json_t *list_as_either(struct source *source, const struct link *link,
                              enum document_kind *kind, tide_error *err) {
    enum refusal_kind first = REFUSAL_LOCAL, second = REFUSAL_LOCAL;
    *kind = link->sheet_id ? KIND_AI_TABLE : KIND_SPREADSHEET;
    json_t *reply = list_as(source, link->id, *kind, &first, err);
    if (reply || (first != REFUSAL_WRONG_KIND && first != REFUSAL_SCOPE &&
                  first != REFUSAL_MISSING && first != REFUSAL_NO_DOCUMENT))
        return reply;
    tide_error later;
    *kind = *kind == KIND_AI_TABLE ? KIND_SPREADSHEET : KIND_AI_TABLE;
    if ((reply = list_as(source, link->id, *kind, &second, &later)))
        return reply;
    if (first == REFUSAL_WRONG_KIND && second == REFUSAL_WRONG_KIND)
        tide_fail(err, TIDE_FAILED, NEITHER_KIND);
    else if (first == REFUSAL_WRONG_KIND || second == REFUSAL_LOCAL || second == REFUSAL_QUOTA ||
             source->fault.retry)
        *err = later;
    else
        source->fault = refusal_fault(first);
    return NULL;
}

static bool is_chosen(struct listing *listing, const char *id, const char *name) {
    tide_texts wanted = listing->sync->sheets;
    FREED char *trimmed = text_trimmed(name);
    bool chosen = wanted.count == 0;
    for (size_t i = 0; i < wanted.count; i++) {
        const char *word = wanted.items[i];
        if (text_equal(word, name) || text_equal(word, trimmed) || text_equal(word, id))
            chosen = listing->found[i] = true;
    }
    return chosen;
}

static void add_sheet(struct source_sheets *sheets, const char *document, enum document_kind kind,
                      const char *id, const char *name) {
    for (size_t i = 0; i < sheets->count; i++)
        if (text_equal(sheets->items[i].workbook_id, document) &&
            text_equal(sheets->items[i].sheet_id, id))
            return;
    char *unique = mem_strdup(name);
    for (size_t i = 0; i < sheets->count;) {
        if (!text_equal(sheets->items[i++].name, unique))
            continue;
        FREED char *taken = unique;
        unique = mem_format("%s (%s)", taken, document);
        i = 0;
    }
    sheets->items = mem_resize(sheets->items, sheets->count + 1, sizeof *sheets->items);
    sheets->items[sheets->count++] =
        (struct source_sheet){mem_strdup(document), mem_strdup(id), unique, kind};
}

static bool fail_as_absent(struct listing *listing, const char *sheet, tide_error *err) {
    listing->source->fault = refusal_fault(REFUSAL_NO_DOCUMENT);
    return tide_fail(err, TIDE_FAILED, "there is no sheet \"%s\"; there are: %s", sheet,
                     buf_text(&listing->names));
}

static bool add_document(struct listing *listing, struct link *link, tide_error *err) {
    struct source *source = listing->source;
    enum document_kind kind = listing->sync->kind;
    enum refusal_kind refusal = REFUSAL_LOCAL;
    if (!link->id && !look_up(source, link, err))
        return false;
    json_auto_t *reply = kind == KIND_DETECT ? list_as_either(source, link, &kind, err)
                                             : list_as(source, link->id, kind, &refusal, err);
    if (!reply)
        return tide_wrap(err, "document %s", link->id);
    /* The sheets of an AI table have fields of their own, so a link to one means that one. */
    const char *only =
        kind == KIND_AI_TABLE && !listing->sync->sheets.count ? link->sheet_id : NULL;
    const json_t *tabs = json_object_get(reply, "value");
    bool has_any = false;
    for (size_t i = 0; i < json_array_size(tabs); i++) {
        const char *id = json_get_text(json_array_get(tabs, i), "id");
        const char *name = json_get_text(json_array_get(tabs, i), "name");
        buf_printf(&listing->names, "%s\"%s\"", listing->names.length ? ", " : "", name);
        if (only ? text_equal(only, id) : is_chosen(listing, id, name)) {
            add_sheet(&listing->sheets, link->id, kind, id, name);
            has_any = true;
        }
    }
    if (json_array_size(tabs) > 0)
        return has_any || !only || fail_as_absent(listing, only, err);
    source->fault = refusal_fault(REFUSAL_NO_DOCUMENT);
    return tide_fail(err, TIDE_FAILED, "document %s has no sheet that can be read", link->id);
}

bool source_list(struct source *source, const struct sync *sync, struct source_sheets *sheets,
                 tide_error *err) {
    SCOPED(listing) listing = {source, sync,
                               .found = mem_array(sync->sheets.count + 1, sizeof(bool))};
    for (size_t i = 0; i < sync->urls.count; i++) {
        SCOPED(link) link = {0};
        source->fault = refusal_fault(REFUSAL_FINAL);
        if (!link_parse(sync->urls.items[i], &link, err) || !add_document(&listing, &link, err))
            return false;
    }
    for (size_t i = 0; i < sync->sheets.count; i++)
        if (!listing.found[i])
            return fail_as_absent(&listing, sync->sheets.items[i], err);
    source_sheets_drop(sheets);
    *sheets = listing.sheets;
    listing.sheets = (struct source_sheets){0};
    return true;
}

bool source_read(struct source *source, const struct source_sheet *sheet, source_visitor *visit,
                 void *arg, tide_error *err) {
    bool is_read = sheet->kind == KIND_AI_TABLE ? ai_table_read(source, sheet, visit, arg, err)
                                                : spreadsheet_read(source, sheet, visit, arg, err);
    /* A visitor's error is its own to word. */
    return is_read || (source->fault.code && tide_wrap(err, "sheet \"%s\"", sheet->name));
}
