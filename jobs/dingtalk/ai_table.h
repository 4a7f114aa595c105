/* ai_table.h: reads an AI table's sheet, a page of records at a time. */
#pragma once

#include "jobs/dingtalk/source.h"

bool ai_table_read(struct source *source, const struct source_sheet *sheet, source_visitor *visit,
                   void *arg, tide_error *err);
