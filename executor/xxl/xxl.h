/* xxl.h: the module that has the `xxl` section, and makes a daemon an executor under xxl-job. */
#pragma once

#include "executor/tidemark.h"

extern const tide_module xxl_module;
