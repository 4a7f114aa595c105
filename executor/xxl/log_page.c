#include "executor/xxl/log_page.h"

#include <inttypes.h>
#include <string.h>

#include "base/json.h"
#include "base/log.h"
#include "base/secret.h"
#include "base/time_text.h"
#include "executor/env.h"
#include "executor/job_log.h"
#include "executor/run_log.h"
#include "executor/xxl/tickets.h"
#include "executor/xxl/wire.h"

/* The page asks only once for a run that has ended, so this holds a full log with room to spare. */
enum { PAGE_BYTES = 3 * RUN_LOG_BYTES, LINES_PER_QUERY = 1000 };

struct page {
    struct db *db;
    const struct zone *zone;
    int64_t from;
    int64_t count; /* Of the lines so far, whether shown or passed over. */
    struct buf text;
    bool is_full, is_end;
};

static void page_drop(struct page *page) {
    buf_drop(&page->text);
}

static void add_line(struct page *page, int64_t at_ms, const char *text) {
    page->is_full |= page->text.length >= PAGE_BYTES;
    if (page->is_full || ++page->count < page->from)
        return;
    FREED char *harmless = xxl_harmless(text);
    for (char *tab = harmless; (tab = strchr(tab, '\t'));) /* Or it would show as an escape. */
        *tab = ' ';
    buf_printf(&page->text, "%s ", time_local(at_ms, page->zone).text);
    log_escape(&page->text, harmless);
    buf_add_char(&page->text, '\n');
}

static void add_remark(struct page *page, int64_t at_ms, const struct run *run, const char *what,
                       const char *detail) {
    FREED char *text = mem_format("[run %" PRId64 ", attempt %" PRId64 "] %s%s%s", run->id,
                                  run->attempt, what, detail ? ": " : "", detail ? detail : "");
    FREED char *safe = secret_safe_copy(text, RUN_LOG_LINE_LIMIT);
    add_line(page, at_ms, safe);
}

/* No further than `run` says, although more may have been stored since it was read. */
static bool add_logged(struct page *page, const struct run *run, tide_error *err) {
    int64_t after = MIN(MAX(page->from - 1 - page->count, 0), run->log_lines);
    page->count += after;
    for (; after < run->log_lines && !page->is_full; after += LINES_PER_QUERY) {
        SCOPED(db_rows) *rows = run_log_select(page->db, run->id, after,
                                               MIN(LINES_PER_QUERY, run->log_lines - after), err);
        if (!rows)
            return false;
        while (db_next(rows))
            add_line(page, db_get_ms(rows, 1), db_get_text(rows, 2));
    }
    return true;
}

static bool add_attempts(struct page *page, int64_t id, tide_error *err) {
    for (int64_t ended_ms = NEVER_MS; id != 0;) {
        SCOPED(run) *run = job_log_get(page->db, id, err);
        if (!run)
            return false;
        add_remark(page, ended_ms == NEVER_MS ? run->due_ms : ended_ms, run, run->handler,
                   run->params);
        if (!add_logged(page, run, err))
            return false;
        if (run_is_live(run))
            return true;
        ended_ms = run->finished_ms;
        add_remark(page, ended_ms, run, run_status_names[run->status],
                   run->message ? run->message : run->result);
        if (!job_log_next_attempt(page->db, run, &id, err))
            return false;
    }
    page->is_end = !page->is_full;
    return true;
}

/* The admin keeps the time only to the second, so it may not be quite the one that came with the
 * run. With no time at all, the latest run is the nearest. */
static int64_t nearest_id(const struct tickets *tickets, int64_t sent_ms) {
    const struct ticket *best = tickets->all;
    for (const struct ticket *each = best; each < tickets->all + tickets->count; each++)
        if (sent_ms == 0 || llabs(each->sent_ms - sent_ms) <= llabs(best->sent_ms - sent_ms))
            best = each;
    return best->id;
}

static json_t *payload(int64_t from, int64_t to, const char *text, bool is_end) {
    return json_pack("{sI sI so sb}", "fromLineNum", (json_int_t)from, "toLineNum", (json_int_t)to,
                     "logContent", json_text(text), "isEnd", is_end);
}

json_t *log_page_read(const tide_env *env, int64_t log_id, int64_t sent_ms, int64_t from,
                      tide_error *err) {
    SCOPED(db) *db = env_acquire_store(env, err);
    SCOPED(tickets) tickets = {0};
    if (!db || !tickets_find(db, DB_ARGS(db_int(log_id)), &tickets, err))
        return NULL;
    if (tickets.count == 0)
        return payload(from, 0, "readLog fail, logFile not exists", true);
    SCOPED(page) page = {.db = db, .zone = env_zone(env), .from = MAX(from, 1)};
    return add_attempts(&page, nearest_id(&tickets, sent_ms), err)
               ? payload(from, page.count, buf_text(&page.text), page.is_end)
               : NULL;
}
