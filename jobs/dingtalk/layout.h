/* layout.h: finds a sheet's header, and so where each mapped column is. Pure; one thread at a
 * time. */
#pragma once

#include "jobs/dingtalk/cell.h"
#include "jobs/dingtalk/config.h"

enum { HEADER_SEARCH_ROWS = 100 }; /* Not counting blank ones. */
#define NO_POSITION SIZE_MAX

struct layout;

struct layout *layout_new(const struct sync *sync);
void layout_free(struct layout *layout);

/* Takes each row in order, and returns true for one that holds data. */
bool layout_take(struct layout *layout, int64_t row_no, const json_t *raw);

/* By the latest header, of the sync's column `index`: its place in a row, or NO_POSITION; */
size_t layout_position(const struct layout *layout, size_t index);
const char *layout_header(const struct layout *layout, size_t index);     /* the sheet's word; */
const char *layout_field_type(const struct layout *layout, size_t index); /* or NULL. */

/* As mapping_check. */
bool layout_check(const struct layout *layout, tide_error *err);
/* Adds sentences to the array `warnings`. */
void layout_warn(const struct layout *layout, json_t *warnings);
