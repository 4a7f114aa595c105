/* nodes.h: the processes that hold a lease, as an operator sees them. Any thread. */
#pragma once

#include <jansson.h>

#include "base/zone.h"
#include "sql/db.h"

json_t *nodes_read(struct db *db, const struct zone *zone, tide_error *err); /* A new array. */
