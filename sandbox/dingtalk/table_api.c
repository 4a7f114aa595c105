/* /v1.0/notable/bases/: AI tables, their fields and their records. */
#include "sandbox/dingtalk/call.h"

#include "base/json.h"
#include "base/scan.h"
#include "base/text.h"

enum { PAGE_LIMIT = 100 };
#define CREATED_MS INT64_C(1767225600000)

bool answer_tables(struct ding_call *call) {
    return ding_list_tabs(call, DOCUMENT_AI_TABLE);
}

bool answer_table(struct ding_call *call) {
    const struct tab *tab = ding_open_tab(call, DOCUMENT_AI_TABLE);
    return tab && ding_reply(call, json_pack("{ss ss}", "id", tab->id, "name", tab->name));
}

bool answer_fields(struct ding_call *call) {
    const struct tab *tab = ding_open_tab(call, DOCUMENT_AI_TABLE);
    if (!tab)
        return false;
    json_t *listed = json_array();
    for (size_t i = 0; i < json_array_size(tab->fields); i++) {
        json_auto_t *id = json_pack("{so}", "id", json_sprintf("fld%04zu", i + 1));
        json_push(listed, json_overlaid(id, json_array_get(tab->fields, i)));
    }
    return ding_reply(call, json_pack("{so}", "value", listed));
}

/* An attachment's address is new in every reply, as an expiring one is. */
static json_t *show_value(const struct ding_call *call, const char *type, json_t *value) {
    if (json_is_number(value) && call->service->switches.numbers_as_text &&
        !text_equal(type, "date")) {
        FREED char *digits = json_write(value);
        return json_text(digits);
    }
    json_t *shown = json_deep_copy(value);
    for (size_t i = 0; text_equal(type, "attachment") && i < json_array_size(shown); i++)
        if (json_is_object(json_array_get(shown, i)))
            json_put(json_array_get(shown, i), "url",
                     json_sprintf("https://files.invalid/%zu?expires=%lld", i,
                                  (long long)call->service->replies));
    return shown;
}

static json_t *show_record(const struct ding_call *call, const struct tab *tab, json_t *record) {
    const struct ding_switches *switches = &call->service->switches;
    json_t *fields = json_overlaid(json_object_get(record, "fields"), NULL);
    for (size_t i = 0; i < json_array_size(tab->fields); i++) {
        const char *name = json_get_text(json_array_get(tab->fields, i), "name");
        const char *type = json_get_text(json_array_get(tab->fields, i), "type");
        json_t *value = json_object_get(fields, name);
        bool omitted = switches->omit_formula_fields && text_equal(type, "formula");
        if (value && !json_is_null(value) && !omitted)
            json_put(fields, name, show_value(call, type, value));
        else if (switches->null_fields)
            json_put(fields, name, json_null());
        else if (value)
            mem_require(json_object_del(fields, name) == 0);
    }
    return json_pack("{sO so sI sI}", "id", json_object_get(record, "id"), "fields", fields,
                     "createdTime", (json_int_t)CREATED_MS, "lastModifiedTime",
                     (json_int_t)CREATED_MS);
}

/* The token is an offset, the form that suffers most from an edit between pages. */
static bool read_paging(struct ding_call *call, size_t *start, size_t *size) {
    json_t *asked = json_object_get(call->body, "maxResults");
    json_int_t most = asked ? json_integer_value(asked) : PAGE_LIMIT;
    const char *token = json_get_text(call->body, "nextToken");
    int offset = 0;
    if (!call->body || most < 1 || most > PAGE_LIMIT ||
        (token && !(scan_word(&token, "at+") && scan_digits(&token, 1, 9, &offset) &&
                    text_equal(token, "/=="))))
        return ding_refuse(call, 400, "invalidRequest.inputArgs.invalid",
                           "Bad maxResults or nextToken.");
    *start = (size_t)offset;
    *size = (size_t)MIN(most, call->service->switches.records_per_page);
    return true;
}

bool answer_records(struct ding_call *call) {
    const struct ding_switches *switches = &call->service->switches;
    struct tab *tab = ding_open_tab(call, DOCUMENT_AI_TABLE);
    size_t start = 0, size = 0;
    if (!tab || !read_paging(call, &start, &size))
        return false;
    size_t total = json_array_size(tab->rows);
    size_t end = MIN(start + size, total);
    if (start >= total && switches->last_page == LAST_EMPTY_OBJECT)
        return ding_reply(call, json_object());
    if (start >= total && switches->last_page == LAST_NO_RECORDS)
        return ding_reply(call, json_pack("{sb}", "hasMore", false));
    json_t *records = json_array();
    for (size_t i = start; i < end; i++) {
        size_t index = switches->newest_first ? total - 1 - i : i;
        json_push(records, show_record(call, tab, json_array_get(tab->rows, index)));
    }
    bool more = end < total || switches->last_page >= LAST_EMPTY_OBJECT;
    json_t *reply = json_pack("{sb so}", "hasMore", more, "records", records);
    if (more || switches->last_page == LAST_WITH_TOKEN)
        json_put(reply, "nextToken", json_sprintf("at+%zu/==", end));
    tab_page_was_read(tab);
    return ding_reply(call, reply);
}
