/* zone_name.h: which names may be opened, and what to say about the others. Any thread. */
#pragma once

#include "base/error.h"

/* Whether `name` has the shape of an IANA name. No such name leaves the zone folder, or reaches
 * the other things kept there, such as the host's `localtime`. */
bool zone_name_is_well_formed(const char *name);
/* Fails with TIDE_INVALID, offering the zone in `folder` that `name` most likely meant. */
bool zone_name_refuse(const char *name, const char *folder, tide_error *err);
