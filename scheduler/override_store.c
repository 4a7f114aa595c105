#include "scheduler/override_store.h"

#include "base/json.h"
#include "base/text.h"

#define COLUMNS "id, profile, jobs, starts_at, until_at, state, note"

static const char *const state_names[] = {
    [OVERRIDE_PENDING] = "pending", [OVERRIDE_ACTIVE] = "active", [OVERRIDE_ENDED] = "ended"};

void override_drop(struct override *override) {
    free(override->profile);
    json_decref(override->jobs);
    free(override->note);
}

json_t *override_to_json(const struct override *override, const struct zone *zone) {
    return json_pack("{sI so ss so so sO so}", "id", (json_int_t) override->id, "profile",
                     json_text(override->profile), "state", state_names[override->state], "start",
                     run_time_json(override->starts_ms, zone), "until",
                     run_time_json(override->until_ms, zone), "jobs", override->jobs, "note",
                     json_text(override->note));
}

void overrides_drop(struct overrides *overrides) {
    for (size_t i = 0; i < overrides->count; i++)
        override_drop(&overrides->all[i]);
    free(overrides->all);
}

static enum override_state state_named(const char *name) {
    if (text_equal(name, state_names[OVERRIDE_PENDING]))
        return OVERRIDE_PENDING;
    return text_equal(name, state_names[OVERRIDE_ACTIVE]) ? OVERRIDE_ACTIVE : OVERRIDE_ENDED;
}

static bool load(struct overrides *overrides, struct db *db, const char *sql, struct db_args args,
                 tide_error *err) {
    SCOPED(db_rows) *rows = db_query(db, sql, args, err);
    if (!rows)
        return false;
    overrides->all = mem_array(db_rows_count(rows), sizeof *overrides->all);
    while (db_next(rows))
        overrides->all[overrides->count++] = (struct override){
            .id = db_get_int(rows, 0),
            .profile = mem_strdup(db_get_text(rows, 1)),
            .jobs = run_stored_json(db_get_text(rows, 2)),
            .starts_ms = db_get_ms(rows, 3),
            .until_ms = db_get_ms(rows, 4),
            .state = state_named(db_get_text(rows, 5)),
            .note = mem_strdup(db_get_text(rows, 6)),
        };
    return true;
}

bool overrides_load_live(struct overrides *overrides, struct db *db, tide_error *err) {
    return load(overrides, db,
                "SELECT " COLUMNS " FROM job_override WHERE state IN ('pending', 'active')"
                " ORDER BY starts_at, id",
                DB_NO_ARGS, err);
}

bool overrides_load_newest(struct overrides *overrides, struct db *db, int64_t limit,
                           tide_error *err) {
    return load(overrides, db, "SELECT " COLUMNS " FROM job_override ORDER BY id DESC LIMIT ?",
                DB_ARGS(db_int(limit)), err);
}

bool overrides_next_change_ms(struct db *db, int64_t *at_ms, tide_error *err) {
    SCOPED(db_rows) *row =
        db_query(db,
                 "SELECT MIN(CASE WHEN state = 'pending' THEN starts_at ELSE until_at END)"
                 " FROM job_override WHERE state IN ('pending', 'active')",
                 DB_NO_ARGS, err);
    *at_ms = row && db_next(row) ? db_get_ms(row, 0) : NEVER_MS;
    return row != NULL;
}

bool override_save(struct override *override, struct turn *turn, tide_error *err) {
    bool is_new = override->id == 0;
    if (is_new && !db_query_int(turn->db, "SELECT COALESCE(MAX(id), 0) + 1 FROM job_override",
                                DB_NO_ARGS, &override->id, err))
        return false;
    FREED char *jobs = json_write(override->jobs);
    turn->changed = turn->edited_jobs = true;
    return (is_new ? db_insert_rows : db_update_rows)(
        turn->db, "job_override", COLUMNS,
        DB_ARGS(db_int(override->id), db_text(override->profile), db_text(jobs),
                db_millis(override->starts_ms), db_millis(override->until_ms),
                db_text(state_names[override->state]), db_text(override->note)),
        err);
}
