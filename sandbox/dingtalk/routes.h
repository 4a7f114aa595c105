/* routes.h: the control API of the simulated DingTalk. Its service is a `struct dingtalk`. */
#pragma once

#include "sandbox/control.h"

#define DINGTALK_CONTROL "/sandbox/dingtalk/"

extern const struct control_route dingtalk_routes[];
