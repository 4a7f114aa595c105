/* notice.h: alarms about conditions that last. Every run meets them again, but one alarm in a
 * while, among all processes, says enough. Any thread. */
#pragma once

#include "executor/tidemark.h"

enum notice {
    NOTICE_DEAD_KEY,
    NOTICE_EXPIRING_KEY,
    NOTICE_SPENT_QUOTA,
    NOTICE_BAN,
    NOTICE_STUCK_WATERMARK,
    NOTICE_HISTORY_GAP,
    NOTICE_REFUSED_TYPES,
};

/* `subject` is a seller id or an app key. */
void notice_raise(const tide_env *env, enum notice notice, const char *subject, const char *text);
