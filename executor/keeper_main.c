/* The keeper's own side: a process of one thread, with every signal blocked. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/family.h"
#include "base/file.h"
#include "executor/keeper.h"
#include "executor/leftovers.h"

/* For what the program leaves to finish by itself, as the `tee` behind its output does. */
#define LINGER_MS SECOND_MS
/* From TERM to KILL once the daemon has died: well before another host can take over its runs. */
#define BEREAVED_GRACE_MS (2 * SECOND_MS)
#define KILL_AGAIN_MS 100

struct order {
    const char *program, *folder, *input;
    char **argv, **env;
};

struct watch {
    pid_t leader;  /* The program, and its group; 0 once it is reaped. */
    int exits;     /* Readable when a child has ended. */
    short hearing; /* What the line has yet to say: POLLRDHUP, then POLLHUP, then nothing. */
    int64_t term_at_ms, kill_at_ms;
    bool sent_term;
    struct keeper_report report;
};

static int64_t now_ms(void) {
    return clock_monotonic_ms(clock_system());
}

static bool receive(void *bytes, size_t length) {
    return recv(KEEPER_LINE_FD, bytes, length, MSG_WAITALL) == (ssize_t)length;
}

static bool read_order(struct order *order) {
    const char *mark = getenv(LEFTOVERS_VARIABLE);
    size_t size = 0;
    if (!mark || !receive(&size, sizeof size))
        return false;
    char *texts = mem_alloc(size + 1);
    if (!receive(texts, size))
        return false;
    size_t count = 0;
    for (size_t i = 0; i < size; i++)
        count += texts[i] == '\0';
    char **argument = order->argv = mem_array(count + 1, sizeof *argument);
    char **variable = order->env = mem_array(count + 2, sizeof *variable);
    *variable++ = mem_format(LEFTOVERS_VARIABLE "=%s%d", mark, (int)getpid());
    for (char *text = texts; text < texts + size; text += strlen(text) + 1) {
        if (*text == ORDER_PROGRAM)
            order->program = text + 1;
        else if (*text == ORDER_FOLDER)
            order->folder = text + 1;
        else if (*text == ORDER_INPUT)
            order->input = text + 1;
        else if (*text == ORDER_ARGUMENT)
            *argument++ = text + 1;
        else
            *variable++ = text + 1;
    }
    return order->program && order->input;
}

/* In place of the line. A file, not a pipe: nobody has to feed it, or waits if it is not read. */
static bool open_input(const char *text) {
    CLOSED int fd = memfd_create("input", MFD_CLOEXEC);
    size_t length = strlen(text);
    errno = fd < 0 ? errno : EFBIG; /* What a short write means, which sets none. */
    return fd >= 0 && pwrite(fd, text, length, 0) == (ssize_t)length && dup2(fd, STDIN_FILENO) >= 0;
}

/* Returns only if it fails, with errno set. */
static void become_program(const struct order *order) {
    sigset_t none;
    if (open_input(order->input) && setpgid(0, 0) == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 &&
        (!order->folder || chdir(order->folder) == 0) && sigemptyset(&none) == 0 &&
        sigprocmask(SIG_SETMASK, &none, NULL) == 0)
        execve(order->program, order->argv, order->env);
}

/* Returns an errno. A pipe that closes unwritten says that the program is running. */
static int start_program(struct watch *watch, const struct order *order) {
    int ends[2];
    int problem = 0;
    if (pipe2(ends, O_CLOEXEC) != 0 || (watch->leader = fork()) < 0)
        return errno;
    if (watch->leader == 0) {
        become_program(order);
        problem = errno;
        _exit(write(ends[1], &problem, sizeof problem) < 0 ? 126 : 127);
    }
    CLOSED int verdict = ends[0];
    file_close_held(&ends[1]);
    return read(verdict, &problem, sizeof problem) > 0 ? problem : 0;
}

static bool prepare(struct watch *watch) {
    sigset_t exits;
    return prctl(PR_SET_NAME, KEEPER_NAME) == 0 && prctl(PR_SET_CHILD_SUBREAPER, 1) == 0 &&
           sigemptyset(&exits) == 0 && sigaddset(&exits, SIGCHLD) == 0 &&
           (watch->exits = signalfd(-1, &exits, SFD_CLOEXEC)) >= 0;
}

/* The group is signalled as one for as long as the unreaped leader proves that its number is ours.
 * What cannot be signalled is waited for all the same. */
static void signal_all(const struct watch *watch, int number) {
    if (watch->leader)
        (void)kill(-watch->leader, number);
    SCOPED(family) family = {0};
    tide_error unreadable;
    if (!family_read(&family, &unreadable))
        return;
    family_choose_children(&family, getpid());
    family_choose_descendants(&family);
    for (const struct relative *each = family.all; each < family.all + family.count; each++)
        if (each->is_chosen && each->status.group != watch->leader)
            (void)relative_signal(each, number);
}

/* False once there is no child left. */
static bool reap(struct watch *watch) {
    int status = 0;
    pid_t pid = 0;
    while ((pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
        if (pid != watch->leader)
            continue;
        watch->leader = 0;
        watch->report.wait_status = status;
        watch->term_at_ms = MIN(watch->term_at_ms, now_ms() + LINGER_MS);
    }
    return pid == 0;
}

static void signal_if_due(struct watch *watch) {
    if (!watch->sent_term && now_ms() >= watch->term_at_ms) {
        signal_all(watch, SIGTERM);
        signal_all(watch, SIGCONT); /* One that is stopped could not act on it. */
        watch->sent_term = true;
        watch->report.left_some = !watch->leader;
        watch->kill_at_ms = MIN(watch->kill_at_ms, now_ms() + CHILD_GRACE_MS);
    } else if (now_ms() >= watch->kill_at_ms) {
        signal_all(watch, SIGKILL);
        watch->report.needed_kill = true;
        watch->kill_at_ms = now_ms() + KILL_AGAIN_MS;
    }
}

static void await_news(struct watch *watch) {
    struct pollfd waits[] = {{watch->exits, POLLIN, 0},
                             {watch->hearing ? KEEPER_LINE_FD : -1, watch->hearing, 0}};
    int64_t next_ms = watch->sent_term ? watch->kill_at_ms : watch->term_at_ms;
    int patience_ms = next_ms == NEVER_MS ? -1 : (int)MAX(next_ms - now_ms(), 0);
    if (poll(waits, COUNT_OF(waits), patience_ms) <= 0)
        return;
    struct signalfd_siginfo which; /* waitpid will say. */
    if (waits[0].revents && read(watch->exits, &which, sizeof which) < 0)
        abort();
    if (!waits[1].revents)
        return;
    watch->term_at_ms = now_ms();
    watch->hearing = waits[1].revents == POLLRDHUP ? POLLHUP : 0;
    if (!watch->hearing)
        watch->kill_at_ms = MIN(watch->kill_at_ms, now_ms() + BEREAVED_GRACE_MS);
}

void keeper_main(void) {
    struct watch watch = {.hearing = POLLRDHUP, .term_at_ms = NEVER_MS, .kill_at_ms = NEVER_MS};
    struct order order = {0};
    if (!prepare(&watch) || !read_order(&order)) {
        perror(KEEPER_NAME);
        _exit(EXIT_FAILURE);
    }
    watch.report.start_error = start_program(&watch, &order);
    while (reap(&watch)) {
        signal_if_due(&watch);
        await_news(&watch);
    }
    bool is_heard = send(KEEPER_LINE_FD, &watch.report, sizeof watch.report, MSG_NOSIGNAL) > 0;
    _exit(is_heard ? EXIT_SUCCESS : EXIT_FAILURE);
}
