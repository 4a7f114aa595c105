/* endpoint.h: the port at which xxl-job admins call this executor. */
#pragma once

#include "executor/door.h"
#include "executor/xxl/intake.h"

/* The state of xxl_module. */
struct endpoint {
    struct intake *intake;
    struct results *results;
};

extern const struct tide_door endpoint_door;
