#include "cron/phrase.h"

enum { SHORTEST_RUN = 3, SHORTEST_SERIES = 8 };

struct numbers numbers_of(uint64_t set) {
    struct numbers numbers = {0};
    for (; set; set &= set - 1)
        numbers.values[numbers.count++] = lowest_bit(set);
    return numbers;
}

void phrase_number(struct buf *out, int value) {
    buf_printf(out, "%d", value);
}

void phrase_ordinal(struct buf *out, int value) {
    static const char *const endings[] = {"th", "st", "nd", "rd"};
    bool is_regular = value / 10 == 1 || value % 10 > 3;
    buf_printf(out, "%d%s", value, endings[is_regular ? 0 : value % 10]);
}

const char *phrase_joint(int index, int count) {
    if (index == 0)
        return "";
    return index == count - 1 ? " and " : ", ";
}

/* How many values, from `start` on, lie `step` apart. */
static int series_length(const struct numbers *numbers, int start, int step) {
    int end = start + 1;
    while (end < numbers->count && numbers->values[end] == numbers->values[end - 1] + step)
        end++;
    return end - start;
}

static bool add_series(struct buf *out, const struct numbers *numbers, phrase_word *word) {
    if (numbers->count < SHORTEST_SERIES)
        return false;
    int step = numbers->values[1] - numbers->values[0];
    if (step == 1 || series_length(numbers, 0, step) < numbers->count)
        return false;
    word(out, numbers->values[0]);
    buf_add_text(out, ", ");
    word(out, numbers->values[1]);
    buf_add_text(out, ", ..., ");
    word(out, numbers->values[numbers->count - 1]);
    return true;
}

void phrase_list(struct buf *out, const struct numbers *numbers, phrase_word *word) {
    if (add_series(out, numbers, word))
        return;
    for (int start = 0, length = 0; start < numbers->count; start += length) {
        length = series_length(numbers, start, 1);
        length = length < SHORTEST_RUN ? 1 : length;
        buf_add_text(out, phrase_joint(start, numbers->count - length + 1));
        word(out, numbers->values[start]);
        if (length > 1) {
            buf_add_text(out, " to ");
            word(out, numbers->values[start + length - 1]);
        }
    }
}
