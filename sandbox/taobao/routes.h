/* routes.h: the control API of the simulated Taobao. Its service is a `struct taobao`. */
#pragma once

#include "sandbox/control.h"

extern const struct control_route taobao_routes[];
