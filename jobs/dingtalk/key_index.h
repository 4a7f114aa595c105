/* key_index.h: where each key was first seen. It is a hash table in a scratch file, so that a
 * million keys take no more memory than ten. Blocking; one thread at a time. */
#pragma once

#include <stdint.h>

#include "base/digest.h"

struct row_place {
    int64_t sheet; /* Its index. */
    int64_t number;
};

/* Start with `{.fd = -1}`. */
struct key_index {
    int fd;
    uint64_t slots, vacancies;
};
bool key_index_open(struct key_index *index, int64_t most_keys, tide_error *err);
void key_index_drop(struct key_index *index);

/* Notes that `key` is at `place`, unless it is known. `first` is where it was first seen. */
bool key_index_note(struct key_index *index, const struct digest *key, struct row_place place,
                    struct row_place *first, tide_error *err);
