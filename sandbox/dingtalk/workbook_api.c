/* /v1.0/doc/workbooks/: sheets, their extents and their ranges. */
#include "sandbox/dingtalk/call.h"

#include <string.h>

#include "base/json.h"
#include "base/scan.h"
#include "sandbox/dingtalk/cell.h"

static const char *const view_names[VIEW_COUNT] = {"values", "displayValues", "formulas"};

/* A size, or a cell's place counted from 1. */
struct corner {
    int64_t rows, columns;
};

static struct corner extent_of(const struct tab *tab, const struct ding_switches *switches) {
    struct corner extent = {0};
    if (tab->generated_columns)
        extent = (struct corner){tab->generated_rows + 1, tab->generated_columns};
    for (size_t r = 0; r < json_array_size(tab->rows); r++) {
        const json_t *row = json_array_get(tab->rows, r);
        size_t width = json_array_size(row);
        while (width > 0 && cell_is_empty(json_array_get(row, width - 1)))
            width--;
        if (width > 0)
            extent = (struct corner){(int64_t)r + 1, MAX(extent.columns, (int64_t)width)};
    }
    extent.rows += extent.rows ? switches->formatted_rows : 0;
    return extent;
}

static struct corner grid_of(const struct tab *tab, const struct ding_switches *switches) {
    struct corner extent = extent_of(tab, switches);
    return (struct corner){extent.rows + switches->spare_grid,
                           extent.columns + switches->spare_grid};
}

bool answer_sheets(struct ding_call *call) {
    return ding_list_tabs(call, DOCUMENT_WORKBOOK);
}

bool answer_sheet(struct ding_call *call) {
    const struct tab *tab = ding_open_tab(call, DOCUMENT_WORKBOOK);
    if (!tab)
        return false;
    struct corner extent = extent_of(tab, &call->service->switches);
    struct corner grid = grid_of(tab, &call->service->switches);
    json_t *reply = json_pack("{ss ss ss}", "id", tab->id, "name", tab->name, "visibility",
                              tab->hidden ? "hidden" : "visible");
    json_put(reply, "rowCount", json_integer(grid.rows));
    json_put(reply, "columnCount", json_integer(grid.columns));
    json_put(reply, "lastNonEmptyRow", json_integer(extent.rows - 1));
    json_put(reply, "lastNonEmptyColumn", json_integer(extent.columns - 1));
    return ding_reply(call, reply);
}

static bool scan_corner(const char **at, struct corner *corner) {
    *corner = (struct corner){0};
    for (int letters = 0; letters < 4 && **at >= 'A' && **at <= 'Z'; letters++)
        corner->columns = corner->columns * 26 + *(*at)++ - 'A' + 1;
    int row = 0;
    bool found = scan_digits(at, 1, 9, &row);
    corner->rows = row;
    return found && row > 0 && corner->columns > 0;
}

static bool parse_range(const char *at, struct corner *first, struct corner *last) {
    if (!scan_corner(&at, first))
        return false;
    *last = *first;
    return (!scan_word(&at, ":") || scan_corner(&at, last)) && !*at && first->rows <= last->rows &&
           first->columns <= last->columns;
}

static bool is_selected(const char *select, const char *name) {
    FREED char *list = mem_format(",%s,", select ? select : name);
    FREED char *item = mem_format(",%s,", name);
    return strstr(list, item) != NULL;
}

static void write_view(struct ding_call *call, const struct tab *tab, enum view view,
                       struct corner first, struct corner last) {
    const struct ding_switches *switches = &call->service->switches;
    struct buf *out = &call->reply;
    buf_printf(out, "%s\"%s\":[", out->length > 1 ? "," : "", view_names[view]);
    for (int64_t r = first.rows - 1; r < last.rows; r++) {
        const json_t *row = json_array_get(tab->rows, (size_t)r);
        buf_add_text(out, r < first.rows ? "[" : ",[");
        for (int64_t c = first.columns - 1; c < last.columns; c++) {
            if (c >= first.columns)
                buf_add_char(out, ',');
            if (c < tab->generated_columns && r <= tab->generated_rows)
                cell_write_generated(out, r, c, view, switches);
            else
                cell_write(out, json_array_get(row, (size_t)c), view, switches,
                           call->service->replies);
        }
        buf_add_char(out, ']');
    }
    buf_add_char(out, ']');
}

bool answer_range(struct ding_call *call) {
    const struct ding_switches *switches = &call->service->switches;
    struct tab *tab = ding_open_tab(call, DOCUMENT_WORKBOOK);
    struct corner first = {0}, last = {0};
    if (!tab)
        return false;
    if (!parse_range(json_string_value(json_array_get(call->segments, 2)), &first, &last))
        return ding_refuse(call, 400, "invalidRequest.inputArgs.invalid", "Bad range address.");
    int64_t cells = (last.rows - first.rows + 1) * (last.columns - first.columns + 1);
    call->service->stats.most_cells = MAX(call->service->stats.most_cells, cells);
    if (cells > switches->cell_limit)
        return ding_refuse(
            call, 400, "invalidRequest.inputArgs.invalid",
            "This operation can only be performed on a range with at most %lld cells",
            (long long)switches->cell_limit);
    struct corner grid = switches->past_grid == PAST_GRID_REFUSE ? grid_of(tab, switches) : last;
    if (last.rows > grid.rows || last.columns > grid.columns)
        return ding_refuse(call, 404, "invalidRequest.resource.notFound", "No such range.");
    buf_add_char(&call->reply, '{');
    for (enum view view = 0; view < VIEW_COUNT; view++)
        if (is_selected(json_get_text(call->query, "select"), view_names[view]))
            write_view(call, tab, view, first, last);
    buf_add_char(&call->reply, '}');
    tab_page_was_read(tab);
    return true;
}
