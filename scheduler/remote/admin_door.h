/* admin_door.h: the three calls that executors make to their admin. */
#pragma once

#include "executor/door.h"

extern const struct tide_door admin_door;
