#include "base/process.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

struct status {
    char state;
    int64_t started_ticks;
};

/* Fields 3 and 22 of /proc/PID/stat. Field 2 is the name, in brackets, and may hold anything. */
static bool read_status(int64_t pid, struct status *status, tide_error *err) {
    FREED char *path = mem_format("/proc/%" PRId64 "/stat", pid);
    SCOPED(buf) text = {0};
    if (!file_read(path, 4096, &text, err))
        return false;
    const char *name_end = strrchr(buf_text(&text), ')');
    const char *field = name_end;
    for (int number = 2; field && number < 22; number++)
        field = strchr(field + 1, ' ');
    if (!field)
        return tide_fail(err, TIDE_FAILED, "%s is cut short", path);
    *status = (struct status){name_end[2], strtoll(field, NULL, 10)};
    return true;
}

bool process_self(struct process *self, tide_error *err) {
    SCOPED(buf) boot = {0};
    struct status status = {0};
    struct stat namespace;
    if (!file_read("/proc/sys/kernel/random/boot_id", 64, &boot, err) ||
        !read_status(getpid(), &status, err))
        return false;
    if (stat("/proc/self/ns/pid", &namespace) != 0)
        return tide_fail(err, TIDE_FAILED, "cannot read /proc/self/ns/pid: %s", strerror(errno));
    *self = (struct process){.pid = getpid(), .started_ticks = status.started_ticks};
    snprintf(self->host, sizeof self->host, "%.36s/%ju", buf_text(&boot),
             (uintmax_t) namespace.st_ino);
    return true;
}

bool process_equal(const struct process *a, const struct process *b) {
    return a->pid == b->pid && a->started_ticks == b->started_ticks && !strcmp(a->host, b->host);
}

bool process_is_gone(const struct process *process, const struct process *self) {
    if (strcmp(process->host, self->host) != 0)
        return false;
    if (kill((pid_t)process->pid, 0) != 0 && errno == ESRCH)
        return true;
    struct status status = {0};
    tide_error unreadable; /* /proc may hide another user's process, which proves nothing. */
    return read_status(process->pid, &status, &unreadable) &&
           (status.state == 'Z' || status.started_ticks != process->started_ticks);
}
