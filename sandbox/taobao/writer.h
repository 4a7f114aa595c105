/* writer.h: writes a reply in any of the gateway's three forms. Pure.
 *
 * It is not jansson because the gateway's JSON need not be valid: control characters and broken
 * bytes go out as they are. */
#pragma once

#include <stdint.h>

#include "base/buf.h"

enum form { FORM_XML, FORM_JSON, FORM_SIMPLE_JSON };

struct writer {
    enum form form;
    struct buf text;
};

/* The document, and the wrapper `name` in it. Only an error keeps its wrapper in simple JSON. */
void writer_begin(struct writer *writer, const char *name);
void writer_end(struct writer *writer, const char *name);
void writer_open(struct writer *writer, const char *name);      /* An object in an object. */
void writer_open_item(struct writer *writer, const char *name); /* An object in a list. */
void writer_close(struct writer *writer, const char *name);
void writer_open_list(struct writer *writer, const char *name, const char *item_name);
void writer_close_list(struct writer *writer, const char *name);

void writer_text(struct writer *writer, const char *name, const char *value);
void writer_text_item(struct writer *writer, const char *name, const char *value); /* In a list. */
void writer_number(struct writer *writer, const char *name, int64_t value);
void writer_literal(struct writer *writer, const char *name, const char *json); /* Such as true. */
