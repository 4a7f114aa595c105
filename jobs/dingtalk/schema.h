/* schema.h: the history of the DingTalk module's tables. Each sync's target is in target.h. */
#pragma once

extern const char *const dingtalk_migrations[];
