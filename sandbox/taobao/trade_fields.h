/* trade_fields.h: which fields of a trade a call gets, and how each is written. Pure. */
#pragma once

#include "sandbox/taobao/trade.h"
#include "sandbox/taobao/writer.h"

struct selection {
    uint64_t of_trade, of_items; /* A bit for each row of the two tables. */
    bool ids_as_text;
};

/* From a call's comma-separated `fields`. Unknown names are ignored. */
struct selection trade_fields_select(const char *fields, bool is_list,
                                     const struct switches *switches);
/* Writes the members of an object that is already open. */
void trade_fields_write(struct writer *writer, const struct trade *trade,
                        const struct selection *selection);
