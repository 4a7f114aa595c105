/* trade_types.h: the kinds of order, and which of them a list's `type` asks for. Pure. */
#pragma once

#include <stddef.h>

#include "base/error.h"
#include "base/random.h"

enum { TYPE_LIMIT = 64 }; /* A set of types is the bits of a uint64_t. */

/* The documented types, then those that tests have invented. */
struct trade_types {
    char *names[TYPE_LIMIT];
    size_t count;
};

void trade_types_init(struct trade_types *types);
void trade_types_drop(struct trade_types *types);
/* Finds `name`, or adds it. */
bool trade_types_learn(struct trade_types *types, const char *name, uint8_t *type, tide_error *err);
/* The type of a generated order. */
uint8_t trade_types_pick(struct random *random);
/* The set that a comma-separated `filter` names; NULL is Taobao's default. Returns whether every
 * name was known. */
bool trade_types_select(const struct trade_types *types, const char *filter, bool knows_fenxiao,
                        uint64_t *set);
