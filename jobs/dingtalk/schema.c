#include "jobs/dingtalk/schema.h"

#include <stddef.h>

const char *const dingtalk_migrations[] = {
    /* quota.c */
    "CREATE TABLE dingtalk_calls ("
    " month VARCHAR(7) NOT NULL PRIMARY KEY, calls BIGINT NOT NULL,"
    " warned_at_calls BIGINT NOT NULL) {table}",

    NULL,
};
