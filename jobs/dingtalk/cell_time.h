/* cell_time.h: the date or the time that a cell holds. Pure.
 *
 * Under a date format a sheet keeps a count of days, but nobody has confirmed from which day
 * DingTalk counts. So a date comes only from what the cell shows. The count's fraction is the time
 * of day whatever the epoch, and supplies what the format hides. */
#pragma once

#include "jobs/dingtalk/cell.h"
#include "jobs/dingtalk/config.h"

/* Replaces the text of `out` with the cell as a date, a time or a datetime. Fails as `convert`. */
bool cell_time_write(struct buf *out, const struct cell *cell, enum column_type type,
                     tide_error *err);
