/* schema.h: the history of the module's tables. Operators' scripts query them: rename nothing. */
#pragma once

extern const char *const taobao_migrations[];
