/* run_log.h: the lines that a handler logs, bounded for each run. One thread at a time. */
#pragma once

#include <jansson.h>

#include "base/zone.h"
#include "sql/bulk.h"

enum {
    RUN_LOG_LINE_LIMIT = 4000, /* Bytes. */
    RUN_LOG_LINES = 10000,
    RUN_LOG_BYTES = 1 << 20,
    RUN_LOG_TAIL = 50, /* Past either bound these last lines are kept too: they hold the verdict. */
};

struct log_line {
    int64_t number; /* From 1. */
    int64_t logged_ms;
    struct log_line *prev, *next;
    char text[];
};

struct run_log {
    struct log_line *unsaved;
    int64_t lines; /* Numbered so far; start it at the run's `log_lines`. */
    size_t bytes;
    struct log_line *tail;
    int64_t overflow; /* Lines that came past a bound, those in `tail` included. */
};

void run_log_add(struct run_log *log, int64_t now_ms, const char *text);
void run_log_close(struct run_log *log, int64_t now_ms); /* Moves the tail to `unsaved`. */
/* Adds the lines after number `saved` to `rows`, which borrows them, for run_log_save. */
void run_log_collect(const struct run_log *log, int64_t run_id, int64_t saved,
                     struct db_batch *rows);
void run_log_forget(struct run_log *log, int64_t saved); /* Frees the lines up to that number. */
void run_log_drop(struct run_log *log);

bool run_log_save(struct db *db, const struct db_batch *rows, tide_error *err);
/* Up to `limit` stored lines after number `after`: each one's number, time and text. */
struct db_rows *run_log_select(struct db *db, int64_t run_id, int64_t after, int64_t limit,
                               tide_error *err);
/* The same, as [{"line", "at", "text"}]. */
json_t *run_log_read(struct db *db, int64_t run_id, int64_t after, int64_t limit,
                     const struct zone *zone, tide_error *err);
