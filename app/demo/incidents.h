/* incidents.h: the demo's sheet sync: a DingTalk sheet is copied, edited and copied again, and that
 * batch is rolled back. Main thread only. */
#pragma once

#include "app/demo/stage.h"

#define INCIDENTS_DOCUMENT "DemoIncidents0000000000000000001"

/* Shows each step unless `quietly`. Returns the API's replies, as {"batch", "bad_rows", "diff",
 * "rollback"}. */
json_t *incidents_play(const struct stage *stage, bool quietly, tide_error *err);
