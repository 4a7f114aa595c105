/* remote.h: the module that makes a daemon the admin of xxl-job executors. */
#pragma once

#include "executor/tidemark.h"

extern const tide_module remote_module;
