/* cell.h: a spreadsheet's cells, and their three views. Pure.
 *
 * A cell is given as a text, a whole number, a boolean or null, or as an object: "value", or
 * "number" for digits that must be sent exactly, and optionally "display" and "formula". */
#pragma once

#include <jansson.h>

#include "base/buf.h"
#include "sandbox/dingtalk/switches.h"

enum view { VIEW_VALUES, VIEW_DISPLAY, VIEW_FORMULAS, VIEW_COUNT };

bool cell_is_valid(const json_t *cell);
bool cell_is_empty(const json_t *cell); /* NULL is. */

/* These append JSON. `reads` counts the ranges read so far, which is what =NOW() gives here. */
void cell_write(struct buf *out, const json_t *cell, enum view view,
                const struct ding_switches *switches, int64_t reads);
/* Both count from 0, and row 0 is the header. */
void cell_write_generated(struct buf *out, int64_t row, int64_t column, enum view view,
                          const struct ding_switches *switches);
