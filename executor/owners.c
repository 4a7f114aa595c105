#include "executor/owners.h"

#include "base/text.h"

void owners_drop(struct owners *owners) {
    free(owners->all);
    *owners = (struct owners){0};
}

bool owners_load(struct owners *owners, struct db *db, tide_error *err) {
    SCOPED(db_rows) *rows = db_query(
        db,
        "SELECT id, node, serves, host, pid, started_ticks, renewed_at, clock_offset_ms FROM owner",
        DB_NO_ARGS, err);
    if (!rows)
        return false;
    owners->all = mem_resize(owners->all, db_rows_count(rows), sizeof *owners->all);
    for (owners->count = 0; db_next(rows); owners->count++) {
        struct owner *owner = &owners->all[owners->count];
        owner->id = db_get_int(rows, 0);
        text_fit(owner->node, sizeof owner->node, db_get_text(rows, 1));
        owner->serves = db_get_int(rows, 2);
        text_fit(owner->process.host, sizeof owner->process.host, db_get_text(rows, 3));
        owner->process.pid = db_get_int(rows, 4);
        owner->process.started_ticks = db_get_int(rows, 5);
        owner->renewed_ms = db_get_ms(rows, 6);
        owner->clock_offset_ms = db_get_int(rows, 7);
    }
    return true;
}

const struct owner *owners_find(const struct owners *owners, int64_t id) {
    for (size_t i = 0; i < owners->count; i++)
        if (owners->all[i].id == id)
            return &owners->all[i];
    return NULL;
}

const struct owner *owners_find_process(const struct owners *owners,
                                        const struct process *process) {
    for (size_t i = 0; i < owners->count; i++)
        if (process_equal(&owners->all[i].process, process))
            return &owners->all[i];
    return NULL;
}

size_t owners_count_nodes(const struct owners *owners, int64_t below_id) {
    size_t count = 0;
    for (size_t i = 0; i < owners->count; i++)
        count += owners->all[i].serves && owners->all[i].id < below_id;
    return count;
}

bool owners_any_serves(const struct owners *owners) {
    return owners_count_nodes(owners, INT64_MAX) > 0;
}

const struct owner *owners_find_neighbour(const struct owners *owners, const struct process *self) {
    for (const struct owner *each = owners->all; each < owners->all + owners->count; each++)
        if (each->serves && text_equal(each->process.host, self->host) &&
            !process_is_gone(&each->process, self))
            return each;
    return NULL;
}

bool owners_any_gone(const struct owners *owners, const struct process *self) {
    for (size_t i = 0; i < owners->count; i++) {
        const struct process *other = &owners->all[i].process;
        if (!process_equal(other, self) && process_is_gone(other, self))
            return true;
    }
    return false;
}

bool owners_were_cut_off(const struct owners *owners, int64_t db_now_ms) {
    for (size_t i = 0; i < owners->count; i++)
        if (llabs(db_now_ms - owners->all[i].renewed_ms) < OWNER_SILENCE_MS)
            return false;
    return true;
}

bool owner_insert(struct db *db, const struct owner *owner, tide_error *err) {
    return db_insert_rows(db, "owner",
                          "id, node, serves, host, pid, started_ticks, renewed_at, clock_offset_ms",
                          DB_ARGS(db_int(owner->id), db_text(owner->node), db_int(owner->serves),
                                  db_text(owner->process.host), db_int(owner->process.pid),
                                  db_int(owner->process.started_ticks),
                                  db_millis(owner->renewed_ms), db_int(owner->clock_offset_ms)),
                          err);
}

bool owner_renew(struct db *db, const struct owner *owner, tide_error *err) {
    return db_update_rows(
        db, "owner", "id, renewed_at, clock_offset_ms",
        DB_ARGS(db_int(owner->id), db_millis(owner->renewed_ms), db_int(owner->clock_offset_ms)),
        err);
}

bool owner_renew_all(struct db *db, int64_t db_now_ms, tide_error *err) {
    return db_exec(db, "UPDATE owner SET renewed_at = ?", DB_ARGS(db_millis(db_now_ms)), err) >= 0;
}

bool owner_delete(struct db *db, int64_t id, tide_error *err) {
    return db_exec(db, "DELETE FROM owner WHERE id = ?", DB_ARGS(db_int(id)), err) >= 0;
}
