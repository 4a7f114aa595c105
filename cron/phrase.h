/* phrase.h: sets of numbers as English lists. Pure; private to cron/. */
#pragma once

#include "base/buf.h"
#include "cron/match.h"

struct numbers {
    int count;
    int values[LAST_YEAR - FIRST_YEAR + 1]; /* Rising. */
};
struct numbers numbers_of(uint64_t set);

typedef void phrase_word(struct buf *out, int value);
void phrase_number(struct buf *out, int value);  /* 21 */
void phrase_ordinal(struct buf *out, int value); /* 21st */

/* What goes before entry `index` of a list of `count`: nothing, ", " or " and ". */
const char *phrase_joint(int index, int count);
/* "1, 3 and 5 to 9", or "0, 7, ..., 56" for a long and even series. */
void phrase_list(struct buf *out, const struct numbers *numbers, phrase_word *word);
