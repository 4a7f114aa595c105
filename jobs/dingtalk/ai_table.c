#include "jobs/dingtalk/ai_table.h"

#include "base/json.h"
#include "base/text.h"
#include "jobs/dingtalk/service.h"

enum { PAGE_SIZE = 100, EMPTY_PAGE_LIMIT = 10 };

struct pager {
    struct source *source;
    const struct source_sheet *sheet;
    source_visitor *visit;
    void *arg;
    json_t *header;
    bool has_unlisted_fields;
    int64_t records, pages, empty_pages;
    json_t *recent_ids, *earlier_ids; /* Of this page and the one before. */
    char *token;                      /* For the next page; NULL at both ends. */
    char *marked_token; /* That of page 1, 2, 4, 8...: a circle of any length comes back to it. */
};

static void pager_drop(struct pager *pager) {
    json_decref(pager->header);
    json_decref(pager->recent_ids);
    json_decref(pager->earlier_ids);
    free(pager->token);
    free(pager->marked_token);
}

static json_t *fetch_header(const struct pager *pager, tide_error *err) {
    const struct source_sheet *sheet = pager->sheet;
    FREED char *path = service_path(KIND_AI_TABLE, sheet->workbook_id, sheet->sheet_id, "/fields");
    struct service_call call = {sheet->workbook_id, path, .is_whole = service_is_list,
                                .arg = "type"};
    json_auto_t *reply = service_send(pager->source, &call, err);
    if (!reply)
        return NULL;
    json_t *names = json_array(), *types = json_array();
    const json_t *fields = json_object_get(reply, "value");
    for (size_t i = 0; i < json_array_size(fields); i++) {
        json_push(names, json_incref(json_object_get(json_array_get(fields, i), "name")));
        json_push(types, json_incref(json_object_get(json_array_get(fields, i), "type")));
    }
    return json_pack("{so so}", "values", names, "types", types);
}

/* A last page may have no `records`, or nothing at all. */
static bool is_page(const json_t *reply, UNUSED const void *arg) {
    const json_t *records = json_object_get(reply, "records");
    for (size_t i = 0; i < json_array_size(records); i++) {
        const json_t *record = json_array_get(records, i);
        const json_t *fields = json_object_get(record, "fields");
        if (!json_get_text(record, "id") ||
            (fields && !json_is_null(fields) && !json_is_object(fields)))
            return false;
    }
    if (records && !json_is_null(records))
        return json_is_array(records);
    return json_object_size(reply) == 0 || json_is_boolean(json_object_get(reply, "hasMore"));
}

/* Takes the field out of `fields`. Returns a new reference. */
static json_t *take_value(json_t *fields, const char *name, const char *type) {
    json_t *value = json_incref(json_object_get(fields, name));
    if (!value)
        return json_null();
    mem_require(json_object_del(fields, name) == 0);
    for (size_t i = 0; text_equal(type, "attachment") && i < json_array_size(value); i++)
        if (json_object_get(json_array_get(value, i), "url"))
            mem_require(json_object_del(json_array_get(value, i), "url") == 0);
    return value;
}

/* A field that the header lacks has just been added or renamed, or else is never listed. */
static bool confirm_header(struct pager *pager, tide_error *err) {
    if (pager->has_unlisted_fields)
        return true;
    json_auto_t *header = fetch_header(pager, err);
    pager->has_unlisted_fields = json_equal(header, pager->header);
    return header && (pager->has_unlisted_fields ||
                      service_fail_as_edited(pager->source, "its fields have changed", err));
}

static bool take_record(struct pager *pager, json_t *record, tide_error *err) {
    const char *id = json_get_text(record, "id");
    if (json_object_get(pager->recent_ids, id) || json_object_get(pager->earlier_ids, id))
        return service_fail_as_edited(pager->source, "a record has come twice", err);
    json_put(pager->recent_ids, id, json_true());

    const json_t *names = json_object_get(pager->header, "values");
    const json_t *types = json_object_get(pager->header, "types");
    json_t *fields = json_object_get(record, "fields");
    json_t *values = json_array();
    for (size_t i = 0; i < json_array_size(names); i++)
        json_push(values, take_value(fields, json_string_value(json_array_get(names, i)),
                                     json_string_value(json_array_get(types, i))));
    json_auto_t *raw = json_pack("{ss so}", "id", id, "values", values);
    if (json_object_size(fields) > 0) {
        if (!confirm_header(pager, err))
            return false;
        json_put(raw, "unlisted", json_incref(fields));
    }
    return pager->visit(++pager->records, raw, pager->arg, err);
}

static bool refuse_paging(struct pager *pager, const char *problem, tide_error *err) {
    pager->source->fault = refusal_fault(REFUSAL_PASSING);
    return tide_fail(err, TIDE_FAILED, "page %lld of the records %s", (long long)pager->pages,
                     problem);
}

static bool follow_token(struct pager *pager, const json_t *page, tide_error *err) {
    const json_t *more = json_object_get(page, "hasMore");
    const char *token = json_get_text(page, "nextToken");
    token = token && *token && !json_is_false(more) ? token : NULL;
    pager->pages++;
    pager->empty_pages =
        json_array_size(json_object_get(page, "records")) ? 0 : pager->empty_pages + 1;
    if (json_is_true(more) && !token)
        return refuse_paging(pager, "says that there are more, but not where", err);
    if (token && (text_equal(token, pager->token) || text_equal(token, pager->marked_token)))
        return refuse_paging(pager, "leads back to an earlier page", err);
    if (token && pager->empty_pages == EMPTY_PAGE_LIMIT)
        return refuse_paging(pager, "is one of many that are empty, with no end in sight", err);
    if ((pager->pages & (pager->pages - 1)) == 0)
        mem_replace(&pager->marked_token, token);
    mem_replace(&pager->token, token);
    return true;
}

static bool has_enough(const struct pager *pager) {
    return pager->source->row_limit > 0 && pager->records + 1 >= pager->source->row_limit;
}

static bool read_page(struct pager *pager, tide_error *err) {
    const struct source_sheet *sheet = pager->sheet;
    FREED char *path =
        service_path(KIND_AI_TABLE, sheet->workbook_id, sheet->sheet_id, "/records/list");
    json_auto_t *body = json_pack("{si ss*}", "maxResults", PAGE_SIZE, "nextToken", pager->token);
    struct service_call call = {sheet->workbook_id, path, .body = body, .is_whole = is_page};
    json_auto_t *page = service_send(pager->source, &call, err);
    /* `{}` is how a table may end, but also how a call may fail: believe it the second time. */
    if (page && json_object_size(page) == 0) {
        json_decref(page);
        page = service_send(pager->source, &call, err);
    }
    if (!page || !follow_token(pager, page, err))
        return false;
    json_decref(pager->earlier_ids);
    pager->earlier_ids = pager->recent_ids;
    pager->recent_ids = json_object();
    const json_t *records = json_object_get(page, "records");
    for (size_t i = 0; i < json_array_size(records) && !has_enough(pager); i++)
        if (!take_record(pager, json_array_get(records, i), err))
            return false;
    return true;
}

bool ai_table_read(struct source *source, const struct source_sheet *sheet, source_visitor *visit,
                   void *arg, tide_error *err) {
    SCOPED(pager) pager = {.source = source, .sheet = sheet, .visit = visit, .arg = arg};
    pager.header = fetch_header(&pager, err);
    if (!pager.header || !visit(0, pager.header, arg, err))
        return false;
    while (!has_enough(&pager) && (pager.pages == 0 || pager.token))
        if (!read_page(&pager, err))
            return false;
    return true;
}
