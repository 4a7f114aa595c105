/* transform.h: the stage that decides what becomes of each data row. See work.h. */
#pragma once

#include "jobs/dingtalk/work.h"

/* Also puts the first bad rows and duplicates in the run's result, and in a dry run the first rows
 * that would be loaded. */
bool transform_rows(struct work *work, tide_error *err);
