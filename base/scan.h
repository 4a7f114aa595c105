/* scan.h: steps for small parsers. Each moves `*at` past what it reads, and leaves it alone when
 * the text there is something else. Pure. */
#pragma once

#include <stdbool.h>

enum { SCAN_NUMBER_LIMIT = 1000 * 1000 * 1000 };

bool scan_word(const char **at, const char *word); /* In any ASCII letter case. */
bool scan_blanks(const char **at);                 /* One or more spaces or tabs. */
/* From `fewest` to `most` digits. A longer number reads as SCAN_NUMBER_LIMIT. */
bool scan_digits(const char **at, int fewest, int most, int *value);
/* Returns 1 for a plus, -1 for a minus and 0 for neither. */
int scan_sign(const char **at);
