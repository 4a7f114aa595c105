/* fold.h: the many ways of typing one text, brought to one. Pure. Text is valid UTF-8, and each
 * result lives in `out`, whose earlier text it replaces. */
#pragma once

#include "base/buf.h"

/* Blanks include the invisible marks that come along with pasted text. */
bool fold_is_blank(const char *text);
const char *fold_trim(struct buf *out, const char *text);
/* NFKC and lower case, trimmed, with each run of blanks as one space. */
const char *fold_cell(struct buf *out, const char *text);
/* The same with no blanks at all, and without the `*` or the colon that marks a header. */
const char *fold_header(struct buf *out, const char *text);
