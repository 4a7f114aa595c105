/* summary.h: any number of alarms as one text of a given size, in which each is either named or
 * counted. Pure; one thread at a time. Its memory does not grow with their number. */
#pragma once

#include "base/buf.h"
#include "base/zone.h"

/* One alarm, with borrowed texts. */
struct entry {
    int64_t id; /* 0 until it is stored. */
    int64_t raised_ms;
    const char *kind, *subject, *message;
};

enum { SUMMARY_KINDS = 16 }; /* Few enough for their counts to fit the smallest message. */

struct summary {
    struct summary_kind *kinds[SUMMARY_KINDS];
    size_t kind_count;
    int64_t alarm_count;
};

struct summary_style {
    size_t limit;        /* In bytes. The heading and the counts are written even past it. */
    const char *keyword; /* Optional: the first word. */
    const char *where;   /* Ends the sentence "See ...", about those that are only counted. */
    bool for_chat;       /* What a chat would take for markup or a mention is made harmless. */
    const struct zone *zone;
};

/* False, adding nothing, if this would be one kind too many. */
bool summary_add(struct summary *summary, const struct entry *entry);
/* Appends the text, whose first line can stand as a title. The rarest kinds come first. */
void summary_write(struct summary *summary, const struct summary_style *style, struct buf *out);
void summary_drop(struct summary *summary);
