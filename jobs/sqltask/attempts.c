#include "jobs/sqltask/attempts.h"

#include <inttypes.h>

#include "base/json.h"
#include "base/secret.h"
#include "base/time_text.h"
#include "executor/data.h"
#include "sql/bulk.h"

enum {
    SAVE_ROWS = 2000,
    SAVE_AFTER_MS = 250,
    KEEP_DAYS = 30,
    SHOWN_ATTEMPTS = 100,
    LOGGED_SUCCESSES = 1000, /* The rest of the run's log is for what went wrong. */
    OWN_ALARMS = 100,        /* Further dead tasks share one. */
    TASK_ID_BYTES = 255,
    MESSAGE_BYTES = 2048,
};

static const char *const outcome_names[OUTCOME_COUNT] = {
    [OUTCOME_SUCCEEDED] = "succeeded", [OUTCOME_UNMATCHED] = "unmatched",
    [OUTCOME_DUPLICATE] = "duplicate", [OUTCOME_FAILED] = "failed",
    [OUTCOME_DEAD] = "dead",           [OUTCOME_CANCELLED] = "cancelled",
    [OUTCOME_POSTPONED] = "postponed", [OUTCOME_UNCONFIRMED] = "unconfirmed",
};

struct entry {
    struct entry *next;
    char *task_id, *message;
    int64_t attempt, ended_ms;
    enum task_outcome outcome;
};

struct attempts {
    tide_run *run;
    const struct datasource *source;
    pthread_mutex_t mutex;
    int64_t counts[OUTCOME_COUNT], total;
    tide_error first_death;
    struct entry *unsaved, **unsaved_end;
    size_t unsaved_count;
    int64_t save_by; /* A deadline. */
};

struct attempts *attempts_new(tide_run *run, const struct datasource *source) {
    struct attempts *attempts = mem_alloc(sizeof *attempts);
    *attempts = (struct attempts){.run = run, .source = source, .unsaved_end = &attempts->unsaved};
    sync_init(&attempts->mutex, NULL);
    return attempts;
}

static void free_entries(struct entry *entries) {
    while (entries) {
        struct entry *entry = entries;
        entries = entry->next;
        free(entry->task_id);
        free(entry->message);
        free(entry);
    }
}

void attempts_free(struct attempts *attempts) {
    free_entries(attempts->unsaved);
    sync_destroy(&attempts->mutex, NULL);
    free(attempts);
}

static void announce_death(struct attempts *attempts, const struct entry *entry) {
    const char *reason = entry->message ? entry->message : "";
    if (attempts->counts[OUTCOME_DEAD] == 1)
        tide_fail(&attempts->first_death, TIDE_FAILED, "%s: %s", entry->task_id, reason);
    if (attempts->counts[OUTCOME_DEAD] > OWN_ALARMS)
        return;
    FREED char *subject = mem_format("%s/%s", attempts->source->name, entry->task_id);
    tide_alarm(attempts->run->env, "dead_sql_task", subject,
               "task %s of datasource %s is dead after attempt %" PRId64 ": %s", entry->task_id,
               attempts->source->name, entry->attempt, reason);
}

void attempts_add(struct attempts *attempts, const struct sql_task *task, enum task_outcome outcome,
                  const char *message) {
    struct entry *entry = mem_alloc(sizeof *entry);
    *entry = (struct entry){.task_id = secret_safe_copy(task->task_id, TASK_ID_BYTES),
                            .message = message ? secret_safe_copy(message, MESSAGE_BYTES) : NULL,
                            .attempt = task->retry_count + 1,
                            .ended_ms = tide_now_ms(attempts->run->env),
                            .outcome = outcome};
    LOCKED(&attempts->mutex);
    attempts->total++;
    if (++attempts->counts[outcome] <= LOGGED_SUCCESSES || outcome != OUTCOME_SUCCEEDED)
        tide_log(attempts->run, "task %s, attempt %" PRId64 ": %s%s%s", entry->task_id,
                 entry->attempt, outcome_names[outcome], message ? ": " : "",
                 message ? message : "");
    if (outcome == OUTCOME_DEAD)
        announce_death(attempts, entry);
    if (attempts->unsaved_count++ == 0)
        attempts->save_by = sync_deadline(SAVE_AFTER_MS);
    *attempts->unsaved_end = entry;
    attempts->unsaved_end = &entry->next;
}

/* Saving */

struct saving {
    const struct attempts *attempts;
    struct entry *entries;
    size_t count;
};

/* It forgets more than it adds, so the table holds KEEP_DAYS of work and little else. */
static bool forget_old(struct db *db, const struct saving *saving, tide_error *err) {
    int64_t before_ms = tide_now_ms(saving->attempts->run->env) - KEEP_DAYS * DAY_MS;
    int64_t last_id = 0;
    if (!db_query_int(db,
                      "SELECT MAX(id) FROM (SELECT id, ended_at FROM sql_task_attempt ORDER BY id"
                      " LIMIT ?) AS oldest WHERE ended_at < ?",
                      DB_ARGS(db_int(2 * (int64_t)saving->count), db_millis(before_ms)), &last_id,
                      err))
        return false;
    return last_id == 0 || db_exec(db, "DELETE FROM sql_task_attempt WHERE id <= ?",
                                   DB_ARGS(db_int(last_id)), err) >= 0;
}

static bool write_entries(struct db *db, void *arg, tide_error *err) {
    const struct saving *saving = arg;
    SCOPED(db_batch) rows = {0};
    for (const struct entry *entry = saving->entries; entry; entry = entry->next)
        db_batch_add(&rows, DB_ARGS(db_text(saving->attempts->source->name),
                                    db_text(entry->task_id), db_int(entry->attempt),
                                    db_text(outcome_names[entry->outcome]), db_text(entry->message),
                                    db_int(saving->attempts->run->id), db_millis(entry->ended_ms)));
    return forget_old(db, saving, err) &&
           db_insert_rows(db, "sql_task_attempt",
                          "datasource, task_id, attempt, outcome, message, run_id, ended_at",
                          db_batch_args(&rows), err);
}

static struct saving take_unsaved(struct attempts *attempts, bool can_wait) {
    LOCKED(&attempts->mutex);
    if (!attempts->unsaved ||
        (can_wait && attempts->unsaved_count < SAVE_ROWS && sync_deadline(0) < attempts->save_by))
        return (struct saving){0};
    struct saving saving = {attempts, TAKE(attempts->unsaved), attempts->unsaved_count};
    attempts->unsaved_end = &attempts->unsaved;
    attempts->unsaved_count = 0;
    tide_progress(attempts->run, attempts->total, 0, "attempts");
    return saving;
}

/* The tasks' rows hold the outcomes, so no task waits for this history. It takes no cancel signal,
 * since a run that is killed has one too. */
static void save(struct attempts *attempts, bool can_wait) {
    struct saving saving = take_unsaved(attempts, can_wait);
    tide_error err;
    if (saving.entries &&
        !db_transact(env_data(attempts->run->env), NULL, write_entries, &saving, &err))
        tide_log(attempts->run, "%zu attempts are missing from sql_task_attempt: %s", saving.count,
                 err.text);
    free_entries(saving.entries);
}

void attempts_save_some(struct attempts *attempts) {
    save(attempts, true);
}

bool attempts_finish(struct attempts *attempts, tide_error *err) {
    save(attempts, false);
    for (size_t i = 0; i < OUTCOME_COUNT; i++)
        json_put(attempts->run->result, outcome_names[i], json_integer(attempts->counts[i]));
    int64_t dead = attempts->counts[OUTCOME_DEAD];
    if (dead > OWN_ALARMS)
        tide_alarm(attempts->run->env, "dead_sql_task", attempts->source->name,
                   "%" PRId64 " more tasks of datasource %s are dead; see `tidemark sql list"
                   " --status dead`",
                   dead - OWN_ALARMS, attempts->source->name);
    if (dead > 1)
        return tide_fail(err, TIDE_FAILED, "%" PRId64 " tasks went dead; the first was %s", dead,
                         attempts->first_death.text);
    return dead == 0 ||
           tide_fail(err, TIDE_FAILED, "a task went dead: %s", attempts->first_death.text);
}

json_t *attempts_list(const tide_env *env, const char *datasource, const char *task_id,
                      tide_error *err) {
    FREED char *stored_id = secret_safe_copy(task_id, TASK_ID_BYTES);
    SCOPED(db_rows) *rows = data_query(
        env,
        "SELECT attempt, outcome, ended_at, run_id, message FROM (SELECT * FROM sql_task_attempt"
        " WHERE task_id = ? AND datasource = ? ORDER BY id DESC LIMIT ?) AS latest"
        " ORDER BY ended_at, id",
        DB_ARGS(db_text(stored_id), db_text(datasource), db_int(SHOWN_ATTEMPTS)), err);
    json_t *list = rows ? json_array() : NULL;
    while (rows && db_next(rows)) {
        json_t *shown = json_object();
        json_put(shown, "attempt", json_integer(db_get_int(rows, 0)));
        json_put(shown, "outcome", json_text(db_get_text(rows, 1)));
        json_put(shown, "ended_at",
                 json_text(time_iso_millis(db_get_ms(rows, 2), env_zone(env)).text));
        json_put(shown, "run", json_integer(db_get_int(rows, 3)));
        json_put(shown, "message", json_text(db_get_text(rows, 4)));
        json_push(list, shown);
    }
    return list;
}
