#include "scheduler/alarms/parcel.h"

#include <inttypes.h>
#include <string.h>

#include "base/json.h"
#include "base/time_text.h"
#include "scheduler/alarms/medium.h"

enum { MOST_LISTED = 100, MOST_SUMMARISED = 100000, MOST_SHRINKAGE = 3 };

/* An eighth for each refusal, so that the third leaves nothing but counts. */
static size_t shrunk(const struct parcel *parcel, size_t size) {
    return size >> (3 * MIN(parcel->shrinkage, MOST_SHRINKAGE));
}

static bool add_to_list(struct parcel *parcel, const struct entry *entry) {
    if (json_array_size(parcel->list) >= MAX(shrunk(parcel, MOST_LISTED), 1))
        return false;
    json_t *alarm = json_object();
    json_put(alarm, "id", entry->id ? json_integer(entry->id) : json_null());
    json_put(alarm, "raised_at", json_text(time_iso_millis(entry->raised_ms, parcel->zone).text));
    json_put(alarm, "kind", json_text(entry->kind));
    json_put(alarm, "subject", json_text(entry->subject));
    json_put(alarm, "message", json_text(entry->message));
    if (!parcel->list)
        parcel->list = json_array();
    json_push(parcel->list, alarm);
    return true;
}

bool parcel_add(struct parcel *parcel, const struct entry *entry) {
    bool added = medium_of(parcel->channel)->text_limit == 0
                     ? add_to_list(parcel, entry)
                     : parcel->count < MOST_SUMMARISED && summary_add(&parcel->summary, entry);
    if (!added)
        return false;
    if (parcel->count++ == 0)
        parcel->first_id = entry->id;
    parcel->last_id = entry->id;
    return true;
}

void parcel_write(struct parcel *parcel, struct buf *text) {
    const struct medium *medium = medium_of(parcel->channel);
    FREED char *where =
        parcel->node
            ? mem_format("the log of %s", parcel->node)
            : mem_format("`tidemark alarms list` or the table alarm, ids %" PRId64 " to %" PRId64,
                         parcel->first_id, parcel->last_id);
    struct summary_style style = {.limit = shrunk(parcel, medium->text_limit),
                                  .keyword = parcel->channel->keyword,
                                  .where = where,
                                  .for_chat = medium->is_robot,
                                  .zone = parcel->zone};
    summary_write(&parcel->summary, &style, text);
}

void parcel_drop(struct parcel *parcel) {
    summary_drop(&parcel->summary);
    json_decref(parcel->list);
}

bool entry_fingerprint(const struct entry *entry, struct digest *out, tide_error *err) {
    FREED char *whole = mem_format("%" PRId64 "\n%s\n%s\n%s", entry->raised_ms, entry->kind,
                                   entry->subject, entry->message);
    return digest_hash(DIGEST_SHA256, whole, strlen(whole), out, err);
}
