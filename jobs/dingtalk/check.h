/* check.h: DingTalk's part of `tidemark check`. */
#pragma once

#include "executor/tidemark.h"

void dingtalk_check(const tide_env *env, tide_report *report);
