/* dingtalk.h: the DingTalk sheet sync and its `dingtalk:` section. See docs/sheets.md. */
#pragma once

#include "executor/tidemark.h"

extern const tide_module tide_dingtalk_module;
