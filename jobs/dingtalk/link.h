/* link.h: what people paste to name a document. Pure. */
#pragma once

#include "base/mem.h"

/* Start with `SCOPED(link) link = {0};`. */
struct link {
    char *id;       /* The document's, or NULL if the service must look `url` up. */
    char *url;      /* Without the words around it; NULL for a bare id. */
    char *sheet_id; /* The sheet that was open when the link was copied, if it says. */
};

/* TIDE_INVALID says what the link is, and what to paste instead. */
bool link_parse(const char *pasted, struct link *link, tide_error *err);
void link_drop(struct link *link);
