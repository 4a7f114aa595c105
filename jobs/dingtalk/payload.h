/* payload.h: the values of a row as one run of bytes, whose SHA-256 is its `payload_hash`. Pure. */
#pragma once

#include <inttypes.h>
#include <string.h>

#include "base/buf.h"
#include "base/digest.h"
#include "sql/db.h"

/* A NULL is "-", any other value "+" and its text; a NUL ends each. */
static inline void payload_add(struct buf *payload, struct db_value value) {
    buf_add_char(payload, value.type == DB_NULL ? '-' : '+');
    if (value.type == DB_INT)
        buf_printf(payload, "%" PRId64, value.number);
    else if (value.type == DB_TEXT)
        buf_add_text(payload, value.text);
    buf_add_char(payload, '\0');
}

/* The text of the value at `*rest`, or NULL; `*rest` moves past it. */
static inline const char *payload_next(const char **rest) {
    const char *value = *rest;
    *rest += strlen(value) + 1;
    return *value == '+' ? value + 1 : NULL;
}

/* A copy of a decimal as it was loaded: MySQL pads it to its column's scale. */
static inline char *payload_unpadded(const char *decimal) {
    size_t length = strlen(decimal);
    const char *point = strchr(decimal, '.');
    while (point && decimal[length - 1] == '0')
        length--;
    return mem_strndup(decimal, length - (point && point == decimal + length - 1));
}

/* These add up, in any order, to the checksum of a batch. */
static inline uint64_t payload_weight(const struct digest *hash) {
    uint64_t weight = 0;
    memcpy(&weight, hash->bytes, sizeof weight);
    return weight;
}
