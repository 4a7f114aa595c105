/* taobao.h: the Taobao order pull, its shops and its `taobao:` section. See docs/orders.md. */
#pragma once

#include "executor/tidemark.h"

extern const tide_module tide_taobao_module;
