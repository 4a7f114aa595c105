/* Our side of a keeper. Its own is keeper_main.c. */
#include "executor/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "executor/leftovers.h"

/* Before main, which may be a team's own and must not be run again for each child. */
__attribute__((constructor(101))) static void become_keeper_if_so_named(void) {
    if (strcmp(program_invocation_name, KEEPER_NAME) == 0)
        keeper_main();
}

static void add_to_order(struct buf *order, char kind, const char *text) {
    buf_add_char(order, kind);
    buf_add(order, text, strlen(text) + 1);
}

static bool send_all(int line, const void *bytes, size_t length) {
    for (size_t sent = 0; sent < length;) {
        ssize_t more =
            TEMP_FAILURE_RETRY(send(line, (const char *)bytes + sent, length - sent, MSG_NOSIGNAL));
        if (more < 0)
            return false;
        sent += (size_t)more;
    }
    return true;
}

/* A keeper that gets less than all of it exits with no report, which is how we learn of that. */
static void send_order(int line, const char *program, const struct child *child) {
    SCOPED(buf) order = {0};
    add_to_order(&order, ORDER_PROGRAM, program);
    add_to_order(&order, ORDER_INPUT, child->input ? child->input : "");
    if (child->folder)
        add_to_order(&order, ORDER_FOLDER, child->folder);
    for (const char *const *each = child->argv; *each; each++)
        add_to_order(&order, ORDER_ARGUMENT, *each);
    for (const char *const *each = child->env; *each; each++)
        add_to_order(&order, ORDER_VARIABLE, *each);
    if (!send_all(line, &order.length, sizeof order.length) ||
        !send_all(line, order.data, order.length))
        (void)shutdown(line, SHUT_WR);
}

/* It gets these descriptors and no others. `line` was opened first, so `output` is not 0. */
static void hand_over(posix_spawn_file_actions_t *actions, int line, int output) {
    mem_require(posix_spawn_file_actions_adddup2(actions, line, KEEPER_LINE_FD) == 0 &&
                posix_spawn_file_actions_adddup2(actions, output, STDOUT_FILENO) == 0 &&
                posix_spawn_file_actions_adddup2(actions, output, STDERR_FILENO) == 0 &&
                posix_spawn_file_actions_addclosefrom_np(actions, STDERR_FILENO + 1) == 0);
}

/* No signal is ignored, and all are blocked: only KILL can part a keeper from its child. */
static void detach(posix_spawnattr_t *attributes) {
    sigset_t all;
    memset(&all, 0xFF, sizeof all); /* sigfillset leaves out two, which would then be ignored. */
    short flags = POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK;
    mem_require(posix_spawnattr_setsigdefault(attributes, &all) == 0 &&
                posix_spawnattr_setsigmask(attributes, &all) == 0 &&
                posix_spawnattr_setflags(attributes, flags) == 0);
}

/* Ours, which the loader may need, behind the mark. */
static char **marked_environment(char *mark) {
    size_t count = 0;
    while (environ && environ[count])
        count++;
    char **entries = mem_array(count + 2, sizeof *entries);
    entries[0] = mark;
    for (size_t i = 0; i < count; i++)
        entries[i + 1] = environ[i];
    return entries;
}

/* Returns an errno. */
static int spawn(pid_t *pid, int line, int output, char *mark) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    mem_require(posix_spawn_file_actions_init(&actions) == 0);
    mem_require(posix_spawnattr_init(&attributes) == 0);
    hand_over(&actions, line, output);
    detach(&attributes);
    FREED char **env = marked_environment(mark);
    int problem = posix_spawn(pid, "/proc/self/exe", &actions, &attributes,
                              (char *[]){KEEPER_NAME, NULL}, env);
    mem_require(posix_spawn_file_actions_destroy(&actions) == 0);
    mem_require(posix_spawnattr_destroy(&attributes) == 0);
    return problem;
}

static bool cannot_start(int problem, tide_error *err) {
    return tide_fail(err, TIDE_FAILED, "cannot start a process: %s", strerror(problem));
}

static bool connect_and_spawn(struct keeper *keeper, tide_error *err) {
    struct process self;
    int ends[2];
    if (!process_self(&self, err))
        return false;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return cannot_start(errno, err);
    keeper->line = ends[0];
    CLOSED int line = ends[1];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return cannot_start(errno, err);
    keeper->output = ends[0];
    CLOSED int output = ends[1];
    if (fcntl(keeper->output, F_SETFL, O_NONBLOCK) != 0)
        return cannot_start(errno, err);
    FREED char *mark = leftovers_mark(&self);
    int problem = spawn(&keeper->pid, line, output, mark);
    return problem == 0 || cannot_start(problem, err);
}

/* The order follows once our copy of its end is closed, or its death could leave us sending. */
bool keeper_start(struct keeper *keeper, const char *program, const struct child *child,
                  tide_error *err) {
    if (!connect_and_spawn(keeper, err))
        return false;
    send_order(keeper->line, program, child);
    return true;
}

void keeper_ask_to_stop(const struct keeper *keeper) {
    (void)shutdown(keeper->line, SHUT_WR); /* It fails only if the keeper has already gone. */
}

bool keeper_finish(const struct keeper *keeper, struct keeper_report *report, tide_error *err) {
    bool has_report = TEMP_FAILURE_RETRY(recv(keeper->line, report, sizeof *report, MSG_WAITALL)) ==
                      sizeof *report;
    if (!has_report) /* Until it is reaped, its pid can name no session but its own. */
        leftovers_end_session(keeper->pid);
    (void)TEMP_FAILURE_RETRY(waitpid(keeper->pid, NULL, 0)); /* The report has said it all. */
    return has_report ||
           tide_fail(err, TIDE_FAILED, "its " KEEPER_NAME " process died, so it was killed");
}

void keeper_drop(struct keeper *keeper) {
    file_close_held(&keeper->line);
    file_close_held(&keeper->output);
}
