/* id.h: what the number of an order or of a shop looks like. Pure. */
#pragma once

#include <string.h>

#include "base/text.h"
#include "jobs/taobao/order.h"

enum { TID_DIGITS = 15 }; /* At least; a shop's id, a phone number or a time has fewer. */

/* `text` may be NULL. */
static inline bool id_is_sound(const char *text) {
    return text && text_is_digits(text) && strlen(text) < ID_SIZE;
}
