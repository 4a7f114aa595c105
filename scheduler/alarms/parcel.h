/* parcel.h: the alarms that go to one channel in one message. Pure; one thread at a time. */
#pragma once

#include "base/digest.h"
#include "scheduler/alarms/config.h"
#include "scheduler/alarms/summary.h"

/* Start with the first four members. */
struct parcel {
    const struct channel *channel;
    const struct zone *zone;
    const char *node;  /* Whose log has these alarms, if they are not stored. */
    int64_t shrinkage; /* How often the channel has just refused a message for its content. */

    int64_t count, first_id, last_id;
    struct summary summary; /* For people, */
    json_t *list;           /* or, for a program, every alarm whole. */
};

bool parcel_add(struct parcel *parcel, const struct entry *entry); /* False if it is full. */
void parcel_write(struct parcel *parcel, struct buf *text);        /* Appends its summary. */
void parcel_drop(struct parcel *parcel);

/* What tells an alarm from the others, before it has an id and after. */
bool entry_fingerprint(const struct entry *entry, struct digest *out, tide_error *err);
