#include "sandbox/taobao/writer.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

static void add_between(struct buf *out, const char *before, const char *text, const char *after) {
    buf_add_text(out, before);
    buf_add_text(out, text);
    buf_add_text(out, after);
}

static void begin_member(struct writer *writer, const char *name) {
    struct buf *out = &writer->text;
    if (writer->form == FORM_XML)
        add_between(out, "<", name, ">");
    else
        add_between(out, out->data[out->length - 1] == '{' ? "\"" : ",\"", name, "\":");
}

static void begin_item(struct writer *writer, const char *name) {
    struct buf *out = &writer->text;
    if (writer->form == FORM_XML)
        begin_member(writer, name);
    else if (out->data[out->length - 1] != '[')
        buf_add_char(out, ',');
}

static void end_member(struct writer *writer, const char *name, const char *json_ending) {
    if (writer->form == FORM_XML)
        add_between(&writer->text, "</", name, ">");
    else
        buf_add_text(&writer->text, json_ending);
}

void writer_open(struct writer *writer, const char *name) {
    begin_member(writer, name);
    if (writer->form != FORM_XML)
        buf_add_char(&writer->text, '{');
}

void writer_open_item(struct writer *writer, const char *name) {
    begin_item(writer, name);
    if (writer->form != FORM_XML)
        buf_add_char(&writer->text, '{');
}

void writer_close(struct writer *writer, const char *name) {
    end_member(writer, name, "}");
}

static bool is_wrapped(const struct writer *writer, const char *name) {
    return writer->form != FORM_SIMPLE_JSON || text_equal(name, "error_response");
}

void writer_begin(struct writer *writer, const char *name) {
    buf_truncate(&writer->text, 0);
    buf_add_text(&writer->text,
                 writer->form == FORM_XML ? "<?xml version=\"1.0\" encoding=\"utf-8\" ?>" : "{");
    if (is_wrapped(writer, name))
        writer_open(writer, name);
}

void writer_end(struct writer *writer, const char *name) {
    end_member(writer, name, is_wrapped(writer, name) ? "}}" : "}");
}

void writer_open_list(struct writer *writer, const char *name, const char *item_name) {
    if (writer->form == FORM_XML) {
        add_between(&writer->text, "<", name, " list=\"true\">");
        return;
    }
    begin_member(writer, name);
    if (writer->form == FORM_JSON)
        add_between(&writer->text, "{\"", item_name, "\":");
    buf_add_char(&writer->text, '[');
}

void writer_close_list(struct writer *writer, const char *name) {
    end_member(writer, name, writer->form == FORM_JSON ? "]}" : "]");
}

static void end_with_text(struct writer *writer, const char *name, const char *value) {
    bool is_xml = writer->form == FORM_XML;
    buf_add_text(&writer->text, is_xml ? "" : "\"");
    while (*value) {
        size_t plain = strcspn(value, is_xml ? "<>&" : "\"\\/");
        buf_add(&writer->text, value, plain);
        value += plain;
        if (*value)
            buf_printf(&writer->text, is_xml ? "&#%d;" : "\\%c", *value++);
    }
    end_member(writer, name, "\"");
}

void writer_text(struct writer *writer, const char *name, const char *value) {
    begin_member(writer, name);
    end_with_text(writer, name, value);
}

void writer_text_item(struct writer *writer, const char *name, const char *value) {
    begin_item(writer, name);
    end_with_text(writer, name, value);
}

void writer_literal(struct writer *writer, const char *name, const char *json) {
    begin_member(writer, name);
    buf_add_text(&writer->text, json);
    end_member(writer, name, "");
}

void writer_number(struct writer *writer, const char *name, int64_t value) {
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRId64, value);
    writer_literal(writer, name, digits);
}
