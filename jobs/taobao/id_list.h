/* id_list.h: order ids as people supply them, typed or in a file. Pure.
 *
 * An id that cannot be used stays in the list, with its problem, so that it is reported in its
 * place and holds up no other. */
#pragma once

#include <stddef.h>

#include "base/error.h"
#include "jobs/taobao/order.h"

enum { ID_LIST_LIMIT = 1000000 };

struct wanted {
    char *tid;               /* With a problem, the start of whatever was given. */
    char seller_id[ID_SIZE]; /* "" if it was not given. */
    size_t line;             /* In the file; or 0. */
    const char *problem;     /* A constant; or NULL. */
    bool may_be_rounded;     /* It ends in zeros, and nothing marked it as text. */
};

/* Start with `SCOPED(id_list) list = {0};`. */
struct id_list {
    struct wanted *items;
    size_t count, capacity;
};
void id_list_drop(struct id_list *list);

/* `seller_id` may be NULL or "". */
void id_list_add(struct id_list *list, const char *tid, const char *seller_id);
/* Adds the ids of a file. It fails only if the file as a whole cannot be read, or has none. */
bool id_list_read(struct id_list *list, const char *text, tide_error *err);
