/* convert.h: from a cell to a value of its column's type. Pure; one thread at a time. */
#pragma once

#include "jobs/dingtalk/cell.h"
#include "jobs/dingtalk/config.h"
#include "sql/db.h"

struct converter;

struct converter *converter_new(const struct column *column);
void converter_free(struct converter *converter);
DEFINE_DROP(converter, converter_free)

/* A blank cell is NULL. Text in `value` lasts until the next call. A failure is TIDE_INVALID, and
 * its text goes on from the cell's name: "has no year; ...". */
bool convert(struct converter *converter, const struct cell *cell, struct db_value *value,
             tide_error *err);
