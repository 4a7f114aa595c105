#include "executor/run_log.h"

#include <inttypes.h>
#include <string.h>
#include <utlist.h>

#include "base/json.h"
#include "executor/run.h"

static struct log_line *line_new(int64_t now_ms, const char *text) {
    size_t size = strlen(text) + 1;
    struct log_line *line = mem_alloc(sizeof *line + size);
    line->logged_ms = now_ms;
    memcpy(line->text, text, size);
    return line;
}

static struct log_line *take_first(struct log_line **list) {
    struct log_line *line = *list;
    DL_DELETE(*list, line);
    return line;
}

static void keep(struct run_log *log, struct log_line *line) {
    line->number = ++log->lines;
    log->bytes += strlen(line->text);
    DL_APPEND(log->unsaved, line);
}

void run_log_add(struct run_log *log, int64_t now_ms, const char *text) {
    struct log_line *line = line_new(now_ms, text);
    if (log->lines < RUN_LOG_LINES && log->bytes < RUN_LOG_BYTES) {
        keep(log, line);
        return;
    }
    DL_APPEND(log->tail, line);
    if (++log->overflow > RUN_LOG_TAIL)
        free(take_first(&log->tail));
}

void run_log_close(struct run_log *log, int64_t now_ms) {
    /* A run that is put back again and again must not add a tail each time for ever. */
    if (log->lines >= 2 * RUN_LOG_LINES)
        return;
    if (log->overflow > RUN_LOG_TAIL) {
        FREED char *note = mem_format("[the log is full: %" PRId64 " lines were left out here]",
                                      log->overflow - RUN_LOG_TAIL);
        keep(log, line_new(log->tail ? log->tail->logged_ms : now_ms, note));
    }
    while (log->tail)
        keep(log, take_first(&log->tail));
}

void run_log_collect(const struct run_log *log, int64_t run_id, int64_t saved,
                     struct db_batch *rows) {
    for (const struct log_line *line = log->unsaved; line; line = line->next)
        if (line->number > saved)
            db_batch_add(rows, DB_ARGS(db_int(run_id), db_int(line->number),
                                       db_millis(line->logged_ms), db_text(line->text)));
}

void run_log_forget(struct run_log *log, int64_t saved) {
    while (log->unsaved && log->unsaved->number <= saved)
        free(take_first(&log->unsaved));
}

void run_log_drop(struct run_log *log) {
    run_log_forget(log, log->lines);
    while (log->tail)
        free(take_first(&log->tail));
}

bool run_log_save(struct db *db, const struct db_batch *rows, tide_error *err) {
    return db_insert_rows(db, "run_log", "run_id, line, logged_at, text", db_batch_args(rows), err);
}

struct db_rows *run_log_select(struct db *db, int64_t run_id, int64_t after, int64_t limit,
                               tide_error *err) {
    return db_query(db,
                    "SELECT line, logged_at, text FROM run_log"
                    " WHERE run_id = ? AND line > ? ORDER BY line LIMIT ?",
                    DB_ARGS(db_int(run_id), db_int(after), db_int(limit)), err);
}

json_t *run_log_read(struct db *db, int64_t run_id, int64_t after, int64_t limit,
                     const struct zone *zone, tide_error *err) {
    SCOPED(db_rows) *rows = run_log_select(db, run_id, after, limit, err);
    if (!rows)
        return NULL;
    json_t *lines = json_array();
    while (db_next(rows)) {
        json_t *line = json_object();
        json_put(line, "line", json_integer(db_get_int(rows, 0)));
        json_put(line, "at", run_time_json(db_get_ms(rows, 1), zone));
        json_put(line, "text", json_text(db_get_text(rows, 2)));
        json_push(lines, line);
    }
    return lines;
}
