/* number.h: decimal numbers as people type them, held digit for digit. Pure. */
#pragma once

#include "base/buf.h"

enum { NUMBER_DIGITS = 80 };

/* `digits` times ten to the `exponent`. */
struct number {
    char digits[NUMBER_DIGITS]; /* With no zero at either end, so 0 has none. */
    int count;
    int exponent;
    bool negative;
    bool abridged; /* Written as 1.2346E+17: the exponent stands for digits that are not there. */
};

/* Reads only what a program writes: `-1234.5`, `1.2E+17`. */
bool number_read_plain(const char *text, struct number *number);
/* Reads folded text, also `¥1,234.50`, `(12)`, `12%` and `1.5万元`. */
bool number_read(const char *text, struct number *number);

bool number_equal(const struct number *a, const struct number *b);
int number_whole_digits(const struct number *number); /* Before the point. */
int number_places(const struct number *number);       /* After it. */
/* To `places` after the point, with a half going away from zero. */
void number_round(struct number *number, int places);
/* Takes off the noise of binary arithmetic, as a spreadsheet does: 0.30000000000000004 is 0.3. */
void number_settle(struct number *number);
/* The shortest text with no exponent. It replaces what `out` held. */
const char *number_write(struct buf *out, const struct number *number);
