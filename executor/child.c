#include "executor/child.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "executor/child_env.h"
#include "executor/child_output.h"
#include "executor/env.h"
#include "executor/execution.h"
#include "executor/keeper.h"

enum { SIGNAL_STATUS_BASE = 128 };

/* 0 if `path` is of that `kind` and may be executed or entered; otherwise why not. */
static int try_access(const char *path, mode_t kind) {
    struct stat found;
    if (stat(path, &found) != 0 || access(path, X_OK) != 0)
        return errno;
    if ((found.st_mode & S_IFMT) == kind)
        return 0;
    return kind == S_IFDIR ? ENOTDIR : S_ISDIR(found.st_mode) ? EISDIR : EACCES;
}

static char *resolve(const struct child *child, const char *path) {
    FREED char *folder = *path != '/' && child->folder ? realpath(child->folder, NULL) : NULL;
    return folder ? mem_format("%s/%s", folder, path) : mem_strdup(path);
}

static char *search_path(const struct child *child, tide_error *err) {
    const char *path = child_env_path(child->env);
    FREED char *folders = mem_strdup(path);
    for (char *rest = folders, *folder; (folder = strsep(&rest, ":"));) {
        FREED char *listed = mem_format("%s/%s", *folder ? folder : ".", child->argv[0]);
        FREED char *program = resolve(child, listed);
        if (try_access(program, S_IFREG) == 0)
            return TAKE(program);
    }
    tide_fail(err, TIDE_FAILED, "cannot run \"%s\": no such program is in PATH (%s)",
              child->argv[0], path);
    return NULL;
}

char *child_find_program(const struct child *child, tide_error *err) {
    int problem = child->folder ? try_access(child->folder, S_IFDIR) : 0;
    if (problem) {
        tide_fail(err, TIDE_FAILED, "cannot work in %s: %s", child->folder, strerror(problem));
        return NULL;
    }
    if (!strchr(child->argv[0], '/'))
        return search_path(child, err);
    FREED char *program = resolve(child, child->argv[0]);
    if ((problem = try_access(program, S_IFREG)) == 0)
        return TAKE(program);
    tide_fail(err, TIDE_FAILED, "cannot run %s: %s", program, strerror(problem));
    return NULL;
}

static bool start(tide_run *run, const struct child *child, struct keeper *keeper,
                  tide_error *err) {
    FREED char *program = child_find_program(child, err);
    if (!program)
        return false;
    SCOPED(child_env) env = child_env_new(run, child->env);
    struct child whole = {child->argv, (const char *const *)env.entries, child->input,
                          child->folder};
    return keeper_start(keeper, program, &whole, err);
}

static void ask_to_stop(void *keeper) {
    keeper_ask_to_stop(keeper);
}

/* Until the keeper has something to say, which is the last that it does. */
static void relay_output(const struct keeper *keeper, struct child_output *output) {
    struct pollfd waits[] = {{keeper->line, POLLIN, 0}, {keeper->output, POLLIN, 0}};
    while (!waits[0].revents) {
        if (poll(waits, COUNT_OF(waits), -1) < 0)
            mem_require(errno == EINTR);
        else if (waits[1].revents && !child_output_read(output, keeper->output))
            waits[1].fd = -1;
    }
}

static void attend(tide_run *run, struct keeper *keeper, struct child_output *output) {
    struct cancel *cancel = env_cancel(run->env);
    struct cancel_waker waker = {.wake = ask_to_stop, .arg = keeper};
    cancel_watch(cancel, &waker);
    if (cancel_is_raised(cancel))
        keeper_ask_to_stop(keeper);
    relay_output(keeper, output);
    cancel_unwatch(cancel, &waker);
}

static bool refuse_start(const struct child *child, int problem, tide_error *err) {
    /* The file was there a moment ago, so ENOENT is about its interpreter. */
    const char *hint = problem == ENOEXEC  ? "; a script needs a first line such as #!/bin/sh"
                       : problem == ENOENT ? "; check its #! line, and for Windows line ends"
                                           : "";
    return tide_fail(err, TIDE_FAILED, "cannot run %s: %s%s", child->argv[0], strerror(problem),
                     hint);
}

static bool judge(int wait_status, const char *last_line, tide_error *err) {
    const char *colon = *last_line ? ": " : "";
    if (WIFSIGNALED(wait_status))
        return tide_fail(err, TIDE_FAILED, "ended by signal %d (%s)%s%s", WTERMSIG(wait_status),
                         strsignal(WTERMSIG(wait_status)), colon, last_line);
    return WEXITSTATUS(wait_status) == 0 || tide_fail(err, TIDE_FAILED, "exit status %d%s%s",
                                                      WEXITSTATUS(wait_status), colon, last_line);
}

bool child_run(tide_run *run, const struct child *child, int *status, tide_error *err) {
    *status = -1;
    execution_allow_for_stopping(run, CHILD_GRACE_MS);
    SCOPED(keeper) keeper = {KEEPER_NONE};
    if (!tide_continue(run->env, err) || !start(run, child, &keeper, err))
        return false;
    SCOPED(child_output) output = {.run = run};
    attend(run, &keeper, &output);
    struct keeper_report report;
    bool has_report = keeper_finish(&keeper, &report, err);
    child_output_finish(&output, keeper.output);
    if (!has_report)
        return false;
    if (report.start_error)
        return refuse_start(child, report.start_error, err);
    if (report.left_some)
        tide_log(run, "[it exited and left processes running, which were sent TERM]");
    if (report.needed_kill)
        tide_log(run, "[processes that outlasted TERM were sent KILL]");
    *status = WIFSIGNALED(report.wait_status) ? SIGNAL_STATUS_BASE + WTERMSIG(report.wait_status)
                                              : WEXITSTATUS(report.wait_status);
    return tide_continue(run->env, err) &&
           judge(report.wait_status, buf_text(&output.last_line), err);
}
