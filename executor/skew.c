#include "executor/skew.h"

#include <inttypes.h>
#include <stdio.h>

int64_t skew_measure_ms(int64_t asked_ms, int64_t db_now_ms, int64_t told_ms) {
    return MAX(asked_ms, MIN(db_now_ms, told_ms)) - db_now_ms;
}

/* When the database's clock is what has moved, the others' readings are from before that. */
static bool is_unsure(struct skew *skew, const struct owner *self) {
    int64_t db_offset_ms = self->clock_offset_ms - self->clock_skew_ms;
    if (skew->has_reading && llabs(db_offset_ms - skew->db_offset_ms) > SECOND_MS)
        skew->unsure_until_ms = self->renewed_ms + OWNER_SILENCE_MS;
    skew->has_reading = true;
    skew->db_offset_ms = db_offset_ms;
    return self->renewed_ms < skew->unsure_until_ms;
}

static bool is_truer(const struct owner *other, const struct owner *self) {
    return other->serves && !process_equal(&other->process, &self->process) &&
           llabs(other->clock_skew_ms - self->clock_skew_ms) > SKEW_TOLERANCE_MS &&
           llabs(other->clock_skew_ms) < llabs(self->clock_skew_ms);
}

/* A node that has fallen silent sends nobody aside, but keeps them there while its lease lasts. */
static const struct owner *find_truer(const struct skew *skew, const struct owner *self,
                                      const struct owners *owners) {
    for (const struct owner *other = owners->all; other < owners->all + owners->count; other++) {
        bool is_heard = llabs(self->renewed_ms - other->renewed_ms) < OWNER_SILENCE_MS;
        if ((is_heard || skew->is_out_of_step) && is_truer(other, self))
            return other;
    }
    return NULL;
}

void skew_judge(struct skew *skew, const struct owner *self, const struct owners *owners) {
    if (!self->serves || is_unsure(skew, self))
        return;
    const struct owner *truer = find_truer(skew, self, owners);
    skew->is_out_of_step = truer != NULL;
    if (!truer)
        return;
    int64_t lead_ms = self->clock_skew_ms - truer->clock_skew_ms;
    snprintf(skew->complaint, sizeof skew->complaint,
             "this node's clock is %" PRId64 " s %s that of %s, which is nearer to the database's; "
             "it takes no work until they agree",
             ((int64_t)llabs(lead_ms) + SECOND_MS / 2) / SECOND_MS,
             lead_ms > 0 ? "ahead of" : "behind", truer->node);
}
