/* lenient.h: one item of a field's list, as Quartz reads it. Pure; private to cron/. */
#pragma once

#include "cron/item.h"

enum verdict {
    VERDICT_KEPT,
    VERDICT_IDLE, /* Quartz takes it, and it adds no time. */
    VERDICT_REFUSED,
};

/* What is kept is an item that the strict reading accepts, but for the weekday before a `#`, which
 * Quartz never checks, and `0W`. */
enum verdict lenient_scan(enum field field, const char *text, struct item *item);
