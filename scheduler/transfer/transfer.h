/* transfer.h: jobs in and out: as YAML, and from an xxl-job admin's database. */
#pragma once

#include "executor/tidemark.h"

extern const tide_module transfer_module;
