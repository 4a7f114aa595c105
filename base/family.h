/* family.h: one look at this host's processes, for signalling some and all that descend from them.
 * Blocking; one thread at a time. */
#pragma once

#include "base/process.h"

struct relative {
    struct process_status status;
    bool is_chosen;
};

struct family {
    struct relative *all; /* By pid. */
    size_t count;
};

/* Every process that /proc shows, with none chosen. Start with `SCOPED(family) family = {0};`. */
bool family_read(struct family *family, tide_error *err);
void family_drop(struct family *family);

void family_choose_session(struct family *family, pid_t session);
void family_choose_children(struct family *family, pid_t parent);
void family_choose_descendants(struct family *family); /* Of those that are chosen. */

/* Signals that very process, and never a later one with its pid. False if it has ended, or is not
 * ours to signal. */
bool relative_signal(const struct relative *relative, int number);
