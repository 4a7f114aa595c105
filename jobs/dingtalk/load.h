/* load.h: the stage that fills the target table, out of the view's sight. See work.h. */
#pragma once

#include "jobs/dingtalk/work.h"

bool load_prepare(struct work *work, tide_error *err); /* All that CREATED has to do. */
bool load_rows(struct work *work, tide_error *err);
