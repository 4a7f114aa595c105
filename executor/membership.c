#include "executor/membership.h"

#include <inttypes.h>
#include <string.h>

#include "base/log.h"
#include "executor/leftovers.h"

static void recover_orphans(const struct membership *membership, struct turn *turn) {
    /* A next attempt joins the end of the table; it has no owner, and is passed over. */
    for (struct run *run = turn->lanes->by_id, *next; run; run = next) {
        next = run->hh.next;
        if (run->owner != 0 && !owners_find(&membership->owners, run->owner))
            turn_abandon(turn, run);
    }
}

/* What a turn knows of the time on the database's clock. Between beats it knows nothing. */
struct reckoning {
    int64_t db_now_ms;
    bool judges_leases;
};

/* A daemon locks its SQLite file, so any other there is dead. Its name is kept in a folder that it
 * locks too, but a folder can be copied: so a namesake must also have missed a beat. */
static bool is_predecessor(const struct membership *membership, const struct owner *other,
                           int64_t silent_ms) {
    const struct owner *self = &membership->self;
    if (membership->has_joined || !self->serves || !other->serves)
        return false;
    return membership->serves_alone ||
           (strcmp(other->node, self->node) == 0 && silent_ms >= OWNER_SILENCE_MS);
}

/* Why `other` is to be removed, or NULL. */
static const char *cause_of_death(const struct membership *membership, const struct owner *other,
                                  struct reckoning reckoning) {
    const struct process *self = &membership->self.process;
    int64_t silent_ms = reckoning.db_now_ms - other->renewed_ms;
    if (process_equal(&other->process, self))
        return NULL;
    if (process_is_gone(&other->process, self))
        return "has ended";
    if (is_predecessor(membership, other, silent_ms))
        return "was this node, before its restart";
    return reckoning.judges_leases && silent_ms > OWNER_LEASE_MS ? "has not renewed its lease"
                                                                 : NULL;
}

static bool remove_dead(struct membership *membership, struct turn *turn,
                        struct reckoning reckoning, tide_error *err) {
    bool removed = false;
    for (size_t i = 0; i < membership->owners.count; i++) {
        const struct owner *other = &membership->owners.all[i];
        const char *cause = cause_of_death(membership, other, reckoning);
        if (!cause)
            continue;
        log_warning("process %" PRId64 " of %s %s; recovering its runs", other->process.pid,
                    other->node, cause);
        leftovers_end(&other->process, &membership->self.process);
        if (!owner_delete(turn->db, other->id, err))
            return false;
        turn->changed = removed = true;
    }
    if (removed && !owners_load(&membership->owners, turn->db, err))
        return false;
    if (removed)
        recover_orphans(membership, turn);
    return true;
}

/* Found by process, not by a remembered id, which a commit in doubt could have left wrong. */
static int64_t own_id(const struct membership *membership) {
    const struct owner *own = owners_find_process(&membership->owners, &membership->self.process);
    return own ? own->id : 0;
}

static bool join(struct membership *membership, struct turn *turn, tide_error *err) {
    if (membership->has_joined)
        turn_alarm(turn, "lease_lost", membership->self.node,
                   "this process was silent past its lease, and its runs were taken from it");
    membership->self.id = turn->revision;
    turn->changed = true;
    return owner_insert(turn->db, &membership->self, err) &&
           owners_load(&membership->owners, turn->db, err);
}

static bool beat(struct membership *membership, struct turn *turn, tide_error *err) {
    membership->renewing_ms = clock_monotonic_ms(membership->clock);
    int64_t db_now = 0;
    if (!db_now_ms(turn->db, &db_now, err))
        return false;
    /* After an outage everybody gets a whole lease in which to come back. */
    bool forgives = owners_were_cut_off(&membership->owners, db_now);
    if ((forgives && !owner_renew_all(turn->db, db_now, err)) ||
        !remove_dead(membership, turn, (struct reckoning){db_now, !forgives}, err))
        return false;
    membership->self.id = own_id(membership);
    membership->self.renewed_ms = db_now;
    membership->self.clock_offset_ms =
        clock_wall_ms(membership->clock) - clock_monotonic_ms(membership->clock);
    return membership->self.id ? owner_renew(turn->db, &membership->self, err)
                               : join(membership, turn, err);
}

static bool is_beat_due(const struct membership *membership) {
    return membership->joins && clock_monotonic_ms(membership->clock) >= membership->next_beat_ms;
}

bool membership_keep(struct membership *membership, struct turn *turn, bool others_wrote,
                     tide_error *err) {
    membership->renewing_ms = 0;
    bool beats = is_beat_due(membership);
    if ((beats || others_wrote) && !owners_load(&membership->owners, turn->db, err))
        return false;
    membership->self.id = own_id(membership);
    beats = beats || (membership->joins && membership->self.id == 0);
    if (beats ? !beat(membership, turn, err)
              : !remove_dead(membership, turn, (struct reckoning){0}, err))
        return false;
    turn->owner = membership->self.id;
    turn->node_count = owners_count_nodes(&membership->owners, INT64_MAX);
    return true;
}

bool membership_leave(struct membership *membership, struct turn *turn, tide_error *err) {
    if (!membership->joins)
        return true;
    turn->changed = true;
    if (!owner_delete(turn->db, membership->self.id, err) ||
        !owners_load(&membership->owners, turn->db, err))
        return false;
    recover_orphans(membership, turn);
    return true;
}

void membership_confirm(struct membership *membership) {
    if (membership->renewing_ms == 0)
        return;
    membership->has_joined = true;
    membership->next_beat_ms = membership->renewing_ms + OWNER_BEAT_MS;
    membership->lease_until_ms = membership->renewing_ms + OWNER_LEASE_MS;
}

bool membership_wants_turn(const struct membership *membership) {
    return is_beat_due(membership) ||
           owners_any_gone(&membership->owners, &membership->self.process);
}

bool membership_holds_lease(const struct membership *membership) {
    return clock_monotonic_ms(membership->clock) < membership->lease_until_ms;
}
