#include "scheduler/timetable.h"

#include <utlist.h>

#include "scheduler/override_store.h"
#include "scheduler/timetable_entry.h"

struct timetable {
    struct fire_source source;
    struct host *host;
    struct entry *by_name;
    struct heap by_due;
    struct entry *delayed; /* Fixed-delay jobs that have no due time until their run has ended. */
    struct entry *watched; /* Jobs that have a deadline, or follow others. */
    int64_t override_ms;   /* When an override next starts or ends. */
};

static struct timetable *timetable_of(struct fire_source *source) {
    return CONTAINER_OF(source, struct timetable, source);
}

static struct entry *find(const struct timetable *timetable, const char *name) {
    struct entry *entry = NULL;
    HASH_FIND_STR(timetable->by_name, name, entry);
    return entry;
}

static void unfile(struct timetable *timetable, struct entry *entry) {
    heap_remove(&timetable->by_due, &entry->due);
    if (entry->prev)
        DL_DELETE(timetable->delayed, entry);
    entry->prev = NULL;
}

/* Puts it where its cursor says. */
static void file(struct timetable *timetable, struct entry *entry) {
    const struct job *job = entry->job;
    unfile(timetable, entry);
    if (job->paused || !job->schedule.exists)
        return;
    if (entry->cursor.next_due_ms != NEVER_MS)
        heap_set(&timetable->by_due, &entry->due, entry->cursor.next_due_ms);
    else if (job->schedule.kind == TRIGGER_FIXED_DELAY)
        DL_APPEND(timetable->delayed, entry);
}

static void forget(struct timetable *timetable, struct entry *entry) {
    unfile(timetable, entry);
    if (entry->prev_watched)
        DL_DELETE2(timetable->watched, entry, prev_watched, next_watched);
    HASH_DEL(timetable->by_name, entry);
    job_free(entry->job);
    job_free(entry->usual);
    free(entry);
}

static void forget_all(struct timetable *timetable) {
    while (timetable->by_name)
        forget(timetable, timetable->by_name);
}

struct reading {
    struct timetable *timetable;
    struct turn *turn;
};

/* One job that cannot be read must not stop the others. Only a daemon says so, or every `run`
 * would say it again. */
static struct job *read_definition(const struct reading *reading, const struct job_row *row) {
    tide_error why;
    struct job *job = job_row_parse(row, &why);
    if (journal_role(reading->timetable->host->journal) != JOURNAL_NODE)
        return job;
    FREED char *silence =
        job ? fire_ahead_of_clock(job, &row->cursor, reading->turn->now_ms) : NULL;
    if (!job)
        turn_alarm(reading->turn, "job_unreadable", row->name, "it will not fire: %s", why.text);
    if (silence)
        turn_alarm(reading->turn, "job_ahead_of_clock", row->name, "%s", silence);
    return job;
}

static struct entry *learn(const struct reading *reading, const struct job_row *row) {
    struct job *job = read_definition(reading, row);
    if (!job)
        return NULL;
    struct entry *entry = mem_alloc(sizeof *entry);
    *entry = (struct entry){.job = job, .id = row->id, .version = row->version};
    tide_error unreadable; /* Its alarm comes when the override ends. */
    entry->usual = row->override ? job_row_parse_with(row, NULL, &unreadable) : NULL;
    mem_replace(&job->name, row->name);
    HASH_ADD_KEYPTR(hh, reading->timetable->by_name, job->name, strlen(job->name), entry);
    if (job->has_deadline || job->after)
        DL_APPEND2(reading->timetable->watched, entry, prev_watched, next_watched);
    return entry;
}

static bool read_job(const struct job_row *row, void *arg, UNUSED tide_error *err) {
    const struct reading *reading = arg;
    struct entry *entry = find(reading->timetable, row->name);
    if (entry && entry->version != row->version)
        forget(reading->timetable, TAKE(entry));
    if (entry || (entry = learn(reading, row))) {
        entry->cursor = row->cursor;
        entry->standing = row->standing;
        file(reading->timetable, entry);
    }
    return true;
}

static bool catch_up(struct fire_source *source, struct turn *turn, int64_t since_revision,
                     tide_error *err) {
    struct reading reading = {timetable_of(source), turn};
    if (since_revision == 0)
        forget_all(reading.timetable);
    return job_store_each_changed(turn->db, since_revision, read_job, &reading, err) &&
           overrides_next_change_ms(turn->db, &reading.timetable->override_ms, err);
}

static bool has_ended(const struct entry *delayed, const struct lanes *lanes) {
    const struct lane *lane = lanes_find(lanes, delayed->job->name);
    for (const struct run *run = lane ? lane->runs : NULL; run; run = run->next)
        if (run_is_scheduled(run))
            return false;
    return true;
}

static struct entry *first_due(const struct timetable *timetable) {
    struct heap_node *node = heap_first(&timetable->by_due);
    return node ? CONTAINER_OF(node, struct entry, due) : NULL;
}

static bool fire_jobs(struct timetable *timetable, struct turn *turn, tide_error *err) {
    SCOPED(db_batch) cursors = {0};
    for (struct entry *entry = timetable->delayed, *next; entry; entry = next) {
        next = entry->next;
        if (!has_ended(entry, turn->lanes))
            continue;
        entry->cursor.next_due_ms = fire_first_due_ms(entry->job, &entry->cursor, turn->now_ms);
        file(timetable, entry);
        job_store_add_cursor(&cursors, turn, entry->id, entry->cursor);
    }
    while (!turn->closed && !turn_is_full(turn)) {
        struct entry *entry = first_due(timetable);
        if (!entry || entry->cursor.next_due_ms > turn->now_ms)
            break;
        fire_due(entry->job, &entry->cursor, turn->now_ms, turn);
        file(timetable, entry);
        job_store_add_cursor(&cursors, turn, entry->id, entry->cursor);
    }
    return job_store_save_cursors(turn, &cursors, err);
}

static bool advance_overrides(struct timetable *timetable, struct turn *turn, tide_error *err) {
    if (timetable->override_ms > turn->now_ms)
        return true;
    SCOPED(tide_env) env = env_open(timetable->host, 0, NULL);
    return overrides_advance(&env, turn, err) &&
           catch_up(&timetable->source, turn, turn->revision - 1, err);
}

static bool fire(struct fire_source *source, struct turn *turn, tide_error *err) {
    struct timetable *timetable = timetable_of(source);
    return advance_overrides(timetable, turn, err) && fire_jobs(timetable, turn, err) &&
           sequel_of_deadlines(timetable->watched, timetable->override_ms, turn, err);
}

/* A follower that this queues joins the end of the list, and is passed over as it is live. */
static bool follow_up(struct fire_source *source, struct turn *turn, tide_error *err) {
    const struct timetable *timetable = timetable_of(source);
    for (const struct run *run = turn->unsaved; run; run = run->next_unsaved) {
        struct entry *entry = run_is_live(run) ? NULL : find(timetable, run->job);
        if (entry && !sequel_of_run(entry, run, timetable->by_name, timetable->watched, turn, err))
            return false;
    }
    return true;
}

static void watch_unrecorded(struct fire_source *source, int64_t since_ms, int64_t now_ms) {
    const struct timetable *timetable = timetable_of(source);
    sequel_of_deadlines_unrecorded(timetable->watched, timetable->host, since_ms, now_ms);
}

static int64_t next_work_ms(struct fire_source *source, const struct lanes *lanes) {
    const struct timetable *timetable = timetable_of(source);
    for (const struct entry *entry = timetable->delayed; entry; entry = entry->next)
        if (has_ended(entry, lanes))
            return 0;
    const struct entry *first = first_due(timetable);
    return MIN(first ? first->cursor.next_due_ms : NEVER_MS, timetable->override_ms);
}

static int64_t next_fire_ms(struct fire_source *source, const char *job) {
    const struct entry *entry = find(timetable_of(source), job);
    return entry ? entry->cursor.next_due_ms : NEVER_MS;
}

struct fire_source *timetable_new(struct host *host) {
    struct timetable *timetable = mem_alloc(sizeof *timetable);
    timetable->source = (struct fire_source){catch_up,         fire,         follow_up,
                                             watch_unrecorded, next_work_ms, next_fire_ms};
    timetable->host = host;
    timetable->override_ms = NEVER_MS;
    return &timetable->source;
}

void timetable_free(struct fire_source *source) {
    struct timetable *timetable = timetable_of(source);
    forget_all(timetable);
    heap_drop(&timetable->by_due);
    free(timetable);
}
