/* compensations.h: the handlers that check the order tables and mend them. */
#pragma once

#include "executor/tidemark.h"

extern const tide_handler count_handler;
extern const tide_handler fullinfo_handler;
extern const tide_handler status_handler;
extern const tide_handler reconcile_handler;
