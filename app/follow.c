#include "app/follow.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "app/print.h"
#include "base/json.h"
#include "base/log.h"
#include "base/text.h"
#include "base/time_text.h"
#include "executor/job_log.h"
#include "executor/journal.h"
#include "executor/run_log.h"

#define STEP_MS 50
enum { LINES_PER_READ = 2 * RUN_LOG_LINES + RUN_LOG_TAIL, BAR_WIDTH = 24 };

void progress_bar_draw(int64_t done, int64_t total, const char *what) {
    /* Wrapping is off while it is drawn, so that a narrow terminal cuts it instead of scrolling. */
    SCOPED(buf) bar = {0};
    buf_add_text(&bar, "\r\033[K\033[?7l");
    if (what) {
        double share = total > 0 ? MIN(MAX((double)done / (double)total, 0), 1) : 0;
        for (int i = 0; i < BAR_WIDTH; i++)
            buf_add_text(&bar, i < (int)(share * BAR_WIDTH) ? "█" : "░");
        buf_printf(&bar, " %3d%% ", (int)(share * 100));
        log_escape(&bar, what);
    }
    (void)fprintf(stderr, "%s\033[?7h", buf_text(&bar));
}

static void show_line(struct follower *follower, const char *prefix, const char *text) {
    if (follower->has_bar)
        progress_bar_draw(0, 0, NULL);
    follower->has_bar = false;
    SCOPED(buf) safe = {0};
    log_escape(&safe, text);
    (void)fprintf(stderr, "%s %s\n", prefix, buf_text(&safe));
}

static bool show_log(struct follower *follower, struct db *db, const struct zone *zone,
                     tide_error *err) {
    if (follower->lines_shown == follower->run->log_lines)
        return true;
    json_auto_t *lines =
        run_log_read(db, follower->id, follower->lines_shown, LINES_PER_READ, zone, err);
    for (size_t i = 0; i < json_array_size(lines); i++) {
        json_t *line = json_array_get(lines, i);
        show_line(follower, json_get_text(line, "at"), json_get_text(line, "text"));
        follower->lines_shown = json_integer_value(json_object_get(line, "line"));
    }
    return lines != NULL;
}

static void show_progress(struct follower *follower) {
    if (!isatty(STDERR_FILENO))
        return;
    const struct run *run = follower->run;
    json_auto_t *progress = run_stored_json(run->status == RUN_RUNNING ? run->progress : NULL);
    const char *what = json_get_text(progress, "what");
    if (what || follower->has_bar)
        progress_bar_draw(json_integer_value(json_object_get(progress, "done")),
                          json_integer_value(json_object_get(progress, "total")), what);
    follower->has_bar = what != NULL;
}

/* Why nothing is happening, or how an attempt that is not the last has ended. NULL otherwise. */
static char *note_on(const struct run *run, bool is_followed, const struct zone *zone) {
    if (is_followed)
        return mem_format("attempt %" PRId64 " ended as %s: %s", run->attempt,
                          run_status_names[run->status], run->message ? run->message : "");
    if (run->status != RUN_QUEUED)
        return NULL;
    if (run->not_before_ms == NEVER_MS)
        return mem_strdup("waiting for its turn");
    return mem_format("waiting until %s%s%s", time_iso(run->not_before_ms, zone).text,
                      run->message ? ": " : "", run->message ? run->message : "");
}

static void show_note(struct follower *follower, bool is_followed, const struct zone *zone) {
    FREED char *note = note_on(follower->run, is_followed, zone);
    FREED char *prefix = mem_format("run %" PRId64 ":", follower->id);
    if (note && !text_equal(note, follower->note_shown))
        show_line(follower, prefix, note);
    mem_replace(&follower->note_shown, note);
}

/* Goes on to the next shard, if there is one, and remembers the first that did not succeed. */
static bool leave_shard(struct follower *follower, struct db *db, int64_t *next_id,
                        tide_error *err) {
    const struct run *run = follower->run;
    if (run->shard_count <= 1 || run->trigger == TRIGGER_XXL)
        return true;
    if (!follower->failed_shard && run->status != RUN_SUCCEEDED &&
        !(follower->failed_shard = job_log_get(db, run->id, err)))
        return false;
    return job_log_next_shard(db, run, next_id, err);
}

bool follower_step(struct follower *follower, struct cancel *cancel, tide_error *err) {
    SCOPED(settings) *settings = host_settings(follower->host);
    SCOPED(db) *db = db_acquire(follower->host->store, cancel, err);
    for (int64_t next_id = follower->id; next_id != 0;) {
        if (next_id != follower->id)
            follower->lines_shown = 0;
        follower->id = next_id;
        run_free(follower->run);
        follower->run = db ? job_log_get(db, follower->id, err) : NULL;
        next_id = 0;
        if (!follower->run || !show_log(follower, db, settings->zone, err) ||
            (!run_is_live(follower->run) &&
             !job_log_next_attempt(db, follower->run, &next_id, err)))
            return false;
        show_note(follower, next_id != 0, settings->zone);
        show_progress(follower);
        if (!run_is_live(follower->run) && next_id == 0 &&
            !leave_shard(follower, db, &next_id, err))
            return false;
        follower->has_ended = !run_is_live(follower->run) && next_id == 0;
    }
    return true;
}

bool follower_wait(struct follower *follower, struct cancel *cancel, tide_error *err) {
    while (journal_recover_dead(follower->host->journal, err) &&
           follower_step(follower, cancel, err))
        if (follower->has_ended || !cancel_sleep(cancel, STEP_MS, err))
            break;
    return follower->has_ended;
}

int follower_conclude(const struct follower *follower, const struct invocation *invocation) {
    SCOPED(settings) *settings = host_settings(follower->host);
    const struct run *run = follower->failed_shard ? follower->failed_shard : follower->run;
    json_auto_t *reply = run_to_json(run, settings->zone);
    print_reply(reply, NULL, invocation->wants_json);
    return run->status == RUN_SUCCEEDED ? EXIT_SUCCESS : EXIT_FAILURE;
}

void follower_drop(struct follower *follower) {
    run_free(follower->run);
    run_free(follower->failed_shard);
    free(follower->note_shown);
}

struct follow_input {
    int64_t id;
};

static const tide_field follow_fields[] = {
    {TIDE_FIELD(struct follow_input, id), .required = true, .min = 1, .help = "The run's id"},
    {0},
};

static int follow(const struct invocation *invocation, const void *values, tide_error *err) {
    const struct follow_input *input = values;
    SCOPED(follower) follower = {.host = invocation->host, .id = input->id};
    if (!host_visit(invocation->host, err) || !follower_wait(&follower, NULL, err))
        return EXIT_FAILURE;
    return follower_conclude(&follower, invocation);
}

const struct command follow_command = {
    {.command = "runs follow",
     .arguments = "id",
     .help = "Show a run's log live, through its retries, until it ends",
     .input = TIDE_TABLE(struct follow_input, follow_fields)},
    follow,
};
