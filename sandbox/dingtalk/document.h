/* document.h: the workbooks and AI tables of the simulated DingTalk. Start a shelf with `{0}`. */
#pragma once

#include "base/field.h"
#include "base/mem.h"

/* In the order of `extensions`, which are the service's words for them. */
enum document_type { DOCUMENT_WORKBOOK, DOCUMENT_AI_TABLE, DOCUMENT_TEXT, DOCUMENT_UPLOAD };
extern const char *const document_extensions[];

/* Each member is explained in the table in routes.c. */
struct splice {
    const char *document, *sheet;
    int64_t row, remove;
    json_t *content;
    int64_t after_pages, times;
};

struct tab {
    char *id, *name;
    bool hidden;
    json_t *rows;   /* A workbook's: arrays of cells (cell.h). An AI table's: {"id", "fields"}. */
    json_t *fields; /* An AI table's: {"name", "type"}. */
    int64_t generated_rows, generated_columns; /* In place of `rows`, and under a header. */
    int64_t records_made;
    struct splice *pending; /* For field_free: the edit that waits for pages to be read. */
    int64_t pages_read;     /* Since it was arranged or last made. */
};

struct document {
    char *id;
    enum document_type type;
    char *reader; /* The only operator with access, or NULL for all. */
    struct {
        struct tab *items;
        size_t count, capacity;
    } tabs;
};

struct shelf {
    struct document *items;
    size_t count, capacity;
};

/* What these return is valid until the next `put`. Putting what exists empties it. */
struct document *shelf_put(struct shelf *shelf, const char *id);
struct document *shelf_find(const struct shelf *shelf, const char *id);
void shelf_drop(struct shelf *shelf);
struct tab *document_put_tab(struct document *document, const char *name, const char *id);
struct tab *document_find_tab(const struct document *document, const char *id_or_name);

/* `content` may hold "rows" or "records", and "fields". */
bool tab_check_content(const struct document *document, const json_t *content, tide_error *err);
void tab_splice(struct tab *tab, const struct splice *splice);
/* Makes the pending edit if its time has come. */
void tab_page_was_read(struct tab *tab);
