#include "sandbox/dingtalk/routes.h"

#include "base/field_parse.h"
#include "base/json.h"
#include "sandbox/dingtalk/dingtalk.h"

enum { DOCUMENT_LIMIT = 1000, TAB_LIMIT = 1000, ROW_LIMIT = 100 * 1000 * 1000 };

static const tide_field nothing[] = {{0}};

struct filing {
    const char *id, *reader;
    enum document_type extension;
};
static const tide_field filing_fields[] = {
    {TIDE_FIELD(struct filing, id), .required = true, .max = 100, .help = "As its link has it"},
    {TIDE_FIELD(struct filing, extension), .choices = document_extensions, .help = "Its kind"},
    {TIDE_FIELD(struct filing, reader), .help = "The only operator with access"},
    {0},
};

static json_t *put_document(void *service, const void *input, tide_error *err) {
    struct shelf *shelf = &((struct dingtalk *)service)->shelf;
    const struct filing *filing = input;
    if (shelf->count == DOCUMENT_LIMIT) {
        tide_fail(err, TIDE_TOO_LARGE, "there are %d documents already", DOCUMENT_LIMIT);
        return NULL;
    }
    struct document *document = shelf_put(shelf, filing->id);
    document->type = filing->extension;
    document->reader = mem_strdup(filing->reader);
    return json_object();
}

static struct document *document_for(struct dingtalk *dingtalk, const char *id,
                                     const json_t *content, tide_error *err) {
    struct document *document = shelf_find(&dingtalk->shelf, id);
    if (!document)
        tide_fail(err, TIDE_NOT_FOUND, "there is no document \"%s\"", id);
    return document && tab_check_content(document, content, err) ? document : NULL;
}

struct tabbing {
    const char *document, *name, *id;
    bool hidden;
    json_t *content;
    int64_t generated_rows, generated_columns;
};
#define TABBING(member) TIDE_FIELD(struct tabbing, member)
static const tide_field tabbing_fields[] = {
    {TABBING(document), .required = true, .help = "Its id"},
    {TABBING(name), .required = true, .help = "The sheet's name"},
    {TABBING(id), .help = "The sheet's id"},
    {TABBING(hidden), .help = "Whether it is hidden"},
    {TABBING(content), .help = "Its rows, or its fields and records"},
    {TABBING(generated_rows), .max = ROW_LIMIT, .help = "Rows to make up, under a header"},
    {TABBING(generated_columns), .max = 20000, .help = "Their width"},
    {0},
};

static json_t *put_sheet(void *service, const void *input, tide_error *err) {
    const struct tabbing *given = input;
    struct document *document = document_for(service, given->document, given->content, err);
    if (!document)
        return NULL;
    if (document->tabs.count == TAB_LIMIT) {
        tide_fail(err, TIDE_TOO_LARGE, "it has %d sheets already", TAB_LIMIT);
        return NULL;
    }
    if (given->generated_columns && (given->content || document->type != DOCUMENT_WORKBOOK)) {
        tide_fail(err, TIDE_INVALID, "a generated sheet is a workbook's, and has no content");
        return NULL;
    }
    struct tab *tab = document_put_tab(document, given->name, given->id);
    tab->hidden = given->hidden;
    tab->generated_rows = given->generated_rows;
    tab->generated_columns = given->generated_columns;
    tab_splice(tab, &(struct splice){.content = given->content});
    return json_pack("{ss}", "id", tab->id);
}

#define SPLICE(member) TIDE_FIELD(struct splice, member)
static const tide_field splice_fields[] = {
    {SPLICE(document), .required = true, .help = "Its id"},
    {SPLICE(sheet), .required = true, .help = "Its id or name"},
    {SPLICE(row), .max = 1000000, .help = "Where, from 1; by default after the last"},
    {SPLICE(remove), .max = ROW_LIMIT, .help = "Rows to delete there"},
    {SPLICE(content), .help = "Rows or records to insert there; fields replace the old ones"},
    {SPLICE(after_pages), .max = INT32_MAX, .help = "Wait until so many pages have been read"},
    {SPLICE(times), .fallback = "1", .min = 1, .max = 100000, .help = "Wait and edit so often"},
    {0},
};

static json_t *edit_sheet(void *service, const void *input, tide_error *err) {
    FIELDS struct splice *splice = field_parse((tide_table)TIDE_TABLE(struct splice, splice_fields),
                                               (json_t *)input, NULL, err);
    struct document *document =
        splice ? document_for(service, splice->document, splice->content, err) : NULL;
    if (!document)
        return NULL;
    struct tab *tab = document_find_tab(document, splice->sheet);
    if (!tab || tab->generated_columns) {
        tide_fail(err, TIDE_NOT_FOUND, "there is no sheet \"%s\" that can be edited",
                  splice->sheet);
        return NULL;
    }
    if (splice->after_pages == 0) {
        tab_splice(tab, splice);
    } else {
        field_free(tab->pending);
        tab->pending = TAKE(splice);
        tab->pages_read = 0;
    }
    return json_object();
}

static json_t *set_switches(void *service, const void *input, tide_error *err) {
    struct dingtalk *dingtalk = service;
    json_auto_t *given = json_overlaid(dingtalk->switches_given, (json_t *)input);
    if (!ding_switches_parse(given, &dingtalk->switches, err))
        return NULL;
    json_decref(dingtalk->switches_given);
    dingtalk->switches_given = json_incref(given);
    return json_incref(given);
}

static json_t *add_fault(void *service, const void *input, tide_error *err) {
    struct dingtalk *dingtalk = service;
    return ding_faults_add(&dingtalk->faults, (json_t *)input, err) ? json_object() : NULL;
}

static json_t *clear_faults(void *service, UNUSED const void *input, UNUSED tide_error *err) {
    ding_faults_clear(&((struct dingtalk *)service)->faults);
    return json_object();
}

static json_t *read_stats(void *service, UNUSED const void *input, UNUSED tide_error *err) {
    const struct ding_stats *stats = &((struct dingtalk *)service)->stats;
    json_t *json = json_pack("{sO sO}", "by_api", stats->by_api, "errors", stats->errors);
    json_put(json, "calls", json_integer(stats->calls));
    json_put(json, "counted", json_integer(stats->counted));
    json_put(json, "most_cells", json_integer(stats->most_cells));
    json_put(json, "most_calls_per_second", json_integer(stats->most_calls_per_second));
    return json;
}

static json_t *reset_stats(void *service, UNUSED const void *input, UNUSED tide_error *err) {
    dingtalk_reset_stats(service);
    return json_object();
}

static json_t *read_requests(void *service, UNUSED const void *input, UNUSED tide_error *err) {
    return json_pack("{sO}", "requests", ((struct dingtalk *)service)->stats.requests);
}

const struct control_route dingtalk_routes[] = {
    {"POST", DINGTALK_CONTROL "documents", put_document, TIDE_TABLE(struct filing, filing_fields)},
    {"POST", DINGTALK_CONTROL "sheets", put_sheet, TIDE_TABLE(struct tabbing, tabbing_fields)},
    {"POST", DINGTALK_CONTROL "edits", edit_sheet, {0}},
    {"POST", DINGTALK_CONTROL "switches", set_switches, {0}},
    {"POST", DINGTALK_CONTROL "faults", add_fault, {0}},
    {"DELETE", DINGTALK_CONTROL "faults", clear_faults, {nothing, 0}},
    {"GET", DINGTALK_CONTROL "stats", read_stats, {nothing, 0}},
    {"DELETE", DINGTALK_CONTROL "stats", reset_stats, {nothing, 0}},
    {"GET", DINGTALK_CONTROL "requests", read_requests, {nothing, 0}},
    {0},
};
