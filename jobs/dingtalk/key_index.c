#include "jobs/dingtalk/key_index.h"

#include <string.h>
#include <unistd.h>

#include "jobs/dingtalk/spool.h"

struct slot {
    uint64_t key[2];
    int64_t sheet_plus_one; /* 0 in an empty slot, as in a hole of the file. */
    int64_t number;
};

bool key_index_open(struct key_index *index, int64_t most_keys, tide_error *err) {
    index->vacancies = (uint64_t)most_keys;
    index->slots = 2 * index->vacancies + 1;
    index->fd = scratch_open(err);
    return index->fd >= 0 &&
           (ftruncate(index->fd, (off_t)(index->slots * sizeof(struct slot))) == 0 ||
            scratch_fail(err));
}

void key_index_drop(struct key_index *index) {
    if (index->fd >= 0)
        close(index->fd);
}

bool key_index_note(struct key_index *index, const struct digest *key, struct row_place place,
                    struct row_place *first, tide_error *err) {
    struct slot wanted = {.sheet_plus_one = place.sheet + 1, .number = place.number};
    memcpy(wanted.key, key->bytes, sizeof wanted.key);
    for (uint64_t at = wanted.key[0] % index->slots;; at = (at + 1) % index->slots) {
        struct slot found;
        off_t offset = (off_t)(at * sizeof found);
        if (pread(index->fd, &found, sizeof found, offset) != sizeof found)
            return scratch_fail(err);
        if (found.sheet_plus_one == 0) {
            if (index->vacancies-- == 0)
                return tide_fail(err, TIDE_FAILED, "there are more rows than were fetched");
            *first = place;
            return pwrite(index->fd, &wanted, sizeof wanted, offset) == sizeof wanted ||
                   scratch_fail(err);
        }
        if (memcmp(found.key, wanted.key, sizeof found.key) == 0) {
            *first = (struct row_place){found.sheet_plus_one - 1, found.number};
            return true;
        }
    }
}
