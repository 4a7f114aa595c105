/* spreadsheet.h: reads a workbook's sheet, a range at a time. */
#pragma once

#include "jobs/dingtalk/source.h"

bool spreadsheet_read(struct source *source, const struct source_sheet *sheet,
                      source_visitor *visit, void *arg, tide_error *err);
/* How many calls reading it would take today. Finding out takes one. */
bool spreadsheet_cost(struct source *source, const struct source_sheet *sheet, int64_t *calls,
                      tide_error *err);
