#include "sandbox/dingtalk/document.h"

#include "base/field_parse.h"
#include "base/json.h"
#include "base/text.h"
#include "sandbox/dingtalk/cell.h"
#include "sandbox/grow.h"

const char *const document_extensions[] = {"axls", "able", "adoc", "xlsx", NULL};

static void tab_drop(struct tab *tab) {
    free(tab->id);
    free(tab->name);
    json_decref(tab->rows);
    json_decref(tab->fields);
    field_free(tab->pending);
}

static void document_drop(struct document *document) {
    for (size_t i = 0; i < document->tabs.count; i++)
        tab_drop(&document->tabs.items[i]);
    free(document->tabs.items);
    free(document->reader);
    free(document->id);
}

void shelf_drop(struct shelf *shelf) {
    for (size_t i = 0; i < shelf->count; i++)
        document_drop(&shelf->items[i]);
    free(shelf->items);
}

struct document *shelf_find(const struct shelf *shelf, const char *id) {
    for (size_t i = 0; i < shelf->count; i++)
        if (text_equal(shelf->items[i].id, id))
            return &shelf->items[i];
    return NULL;
}

struct document *shelf_put(struct shelf *shelf, const char *id) {
    struct document *document = shelf_find(shelf, id);
    if (document) {
        document_drop(document);
    } else {
        APPEND(shelf, (struct document){0});
        document = &shelf->items[shelf->count - 1];
    }
    *document = (struct document){.id = mem_strdup(id)};
    return document;
}

struct tab *document_find_tab(const struct document *document, const char *id_or_name) {
    for (size_t i = 0; i < document->tabs.count; i++) {
        struct tab *tab = &document->tabs.items[i];
        if (text_equal(tab->id, id_or_name) || text_equal(tab->name, id_or_name))
            return tab;
    }
    return NULL;
}

struct tab *document_put_tab(struct document *document, const char *name, const char *id) {
    struct tab *tab = document_find_tab(document, id ? id : name);
    if (tab) {
        tab_drop(tab);
    } else {
        APPEND(&document->tabs, (struct tab){0});
        tab = &document->tabs.items[document->tabs.count - 1];
    }
    *tab = (struct tab){
        .id = id ? mem_strdup(id) : mem_format("st-%04td", tab - document->tabs.items + 1),
        .name = mem_strdup(name),
        .rows = json_array(),
        .fields = json_array(),
    };
    return tab;
}

static bool is_row(const json_t *row) {
    for (size_t i = 0; i < json_array_size(row); i++)
        if (!cell_is_valid(json_array_get(row, i)))
            return false;
    return json_is_array(row);
}

static bool is_record(const json_t *record) {
    return json_is_object(record);
}

static bool is_field(const json_t *field) {
    return json_get_text(field, "name") && json_get_text(field, "type");
}

bool tab_check_content(const struct document *document, const json_t *content, tide_error *err) {
    static const struct {
        const char *key;
        enum document_type type;
        bool (*is_valid)(const json_t *item);
        const char *form;
    } parts[] = {
        {"rows", DOCUMENT_WORKBOOK, is_row, "an array of cells"},
        {"records", DOCUMENT_AI_TABLE, is_record, "an object"},
        {"fields", DOCUMENT_AI_TABLE, is_field, "{\"name\", \"type\"}"},
    };
    size_t known = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        json_t *items = json_object_get(content, parts[i].key);
        known += json_is_array(items) && parts[i].type == document->type;
        for (size_t k = 0; k < json_array_size(items); k++)
            if (!parts[i].is_valid(json_array_get(items, k)))
                return tide_fail(err, TIDE_INVALID, "content.%s[%zu]: must be %s", parts[i].key, k,
                                 parts[i].form);
    }
    return known == json_object_size(content) ||
           tide_fail(err, TIDE_INVALID,
                     "content: a workbook takes the array rows, an AI table fields and records");
}

static void insert_row(struct tab *tab, size_t index, json_t *row) {
    while (json_array_size(tab->rows) < index && json_is_array(row))
        json_push(tab->rows, json_array());
    json_t *stored = json_incref(row);
    if (json_is_object(row))
        stored =
            json_pack("{so so}", "id", json_sprintf("rec%07lld", (long long)++tab->records_made),
                      "fields", stored);
    mem_require(json_array_insert_new(tab->rows, MIN(index, json_array_size(tab->rows)), stored) ==
                0);
}

void tab_splice(struct tab *tab, const struct splice *splice) {
    size_t at = splice->row ? (size_t)splice->row - 1 : json_array_size(tab->rows);
    for (int64_t i = 0; i < splice->remove && at < json_array_size(tab->rows); i++)
        mem_require(json_array_remove(tab->rows, at) == 0);
    json_t *rows = json_object_get(splice->content, "rows");
    rows = rows ? rows : json_object_get(splice->content, "records");
    for (size_t i = 0; i < json_array_size(rows); i++)
        insert_row(tab, at + i, json_array_get(rows, i));
    json_t *fields = json_object_get(splice->content, "fields");
    if (fields) {
        json_decref(tab->fields);
        tab->fields = json_incref(fields);
    }
}

void tab_page_was_read(struct tab *tab) {
    if (!tab->pending || ++tab->pages_read < tab->pending->after_pages)
        return;
    tab->pages_read = 0;
    tab_splice(tab, tab->pending);
    if (--tab->pending->times == 0)
        field_free(TAKE(tab->pending));
}
