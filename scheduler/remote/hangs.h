/* hangs.h: which executors have lately let a call time out. Any thread.
 *
 * Such an executor gets one call at a time, and the others fail at once. Otherwise its runs would
 * soon have every courier waiting for it, and no other executor would be served. */
#pragma once

#include "base/sync.h"

struct hangs {
    pthread_mutex_t mutex;
    struct line *by_address;
};

void hangs_init(struct hangs *hangs);
void hangs_destroy(struct hangs *hangs);

bool hangs_include(struct hangs *hangs, const char *address);
void hangs_note(struct hangs *hangs, const char *address, bool is_hung);

/* False if the call is not to be made, which `insists` rules out. Else hangs_end_call follows. */
bool hangs_begin_call(struct hangs *hangs, const char *address, bool insists);
void hangs_end_call(struct hangs *hangs, const char *address);
