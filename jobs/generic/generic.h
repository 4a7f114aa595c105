/* generic.h: handlers that belong to no outside system. */
#pragma once

#include "executor/tidemark.h"

extern const tide_module generic_module;
