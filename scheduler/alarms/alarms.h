/* alarms.h: the module that delivers alarms to chat robots, webhooks and e-mail. */
#pragma once

#include "executor/tidemark.h"

extern const tide_module alarms_module;
