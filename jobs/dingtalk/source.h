/* source.h: a sync's documents as sheets of raw rows, whichever kind they are. Blocking; any
 * thread, and one at a time for each `struct source`.
 *
 * A raw row of a spreadsheet is {"values": [...], "display": [...]}: two arrays of one length, by
 * column, without trailing blanks. An empty cell is "" in both. A number with a fraction or an
 * exponent, or past 2^63, is text, digit for digit; the service may send any other number as text
 * too. So only the display tells a number from a text cell: a text cell shows its own value.
 *
 * An AI table is a row 0, {"values": [field names], "types": [field types]}, and then its records
 * from 1, each {"id": ..., "values": [...]}: one value for every field, null if it is absent, in
 * the service's own shapes but without the addresses of attachments, which expire. Any fields that
 * the service sends but does not list are kept under "unlisted". */
#pragma once

#include "base/mem.h"
#include "jobs/dingtalk/config.h"

/* What to do about a failure. Brief faults have already been ridden out, call by call. */
struct source_fault {
    /* For `stage_error_code`: API_TIMEOUT or FETCH_ERROR, or the final BAD_CREDENTIALS,
     * PERMISSION_DENIED, QUOTA_SPENT, SOURCE_NOT_FOUND or SOURCE_REFUSED. NULL if the failure is
     * not the service's but a kill's, the database's or the visitor's: see the error's code. */
    const char *code;
    bool retry;
    bool edited;     /* The sheet changed between two pages: drop its rows and fetch it again. */
    int64_t wait_ms; /* The service orders this pause before a retry. */
};

/* Start with `{.env = env}`. There is nothing to free. */
struct source {
    const tide_env *env;
    const char *operator_id; /* Optional: in place of the configured one. */
    int64_t row_limit;       /* Optional: a read ends, as a success, after this many rows. */
    bool probing;            /* For `check`: no database is used, and no long wait is made. */

    int64_t calls;             /* Those so far that count against the monthly quota. */
    struct source_fault fault; /* Of the latest failure. */
};

struct source_sheet {
    char *workbook_id, *sheet_id;
    char *name; /* Unique in its list: "华东", or "华东 (WORKBOOK_ID)" in a later workbook. */
    enum document_kind kind; /* Never KIND_DETECT. */
};

/* Start with `SCOPED(source_sheets) sheets = {0};`. */
struct source_sheets {
    struct source_sheet *items;
    size_t count;
};
void source_sheets_drop(struct source_sheets *sheets);

/* Replaces `sheets` with those that `sync` chooses, of which only `urls`, `kind` and `sheets` are
 * read. They come in the order of the links and then of the tabs, and there is at least one. */
bool source_list(struct source *source, const struct sync *sync, struct source_sheets *sheets,
                 tide_error *err);

/* `number` is the row's as the sheet shows it. `raw` is borrowed. No database connection is held
 * during the call. Returning false ends the read, with that error. */
typedef bool source_visitor(int64_t number, json_t *raw, void *arg, tide_error *err);

/* Visits each row that is not blank, once and in order, holding one page at a time. After a
 * failure, what has been visited is not a snapshot. */
bool source_read(struct source *source, const struct source_sheet *sheet, source_visitor *visit,
                 void *arg, tide_error *err);
