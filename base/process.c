#include "base/process.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

/* The fields of /proc/PID/stat, as proc(5) numbers them. The name may hold anything. */
enum { NAME = 2, STATE, PARENT, GROUP, SESSION, THREADS = 20, STARTED = 22 };

bool process_read_status(int64_t pid, struct process_status *status, tide_error *err) {
    FREED char *path = mem_format("/proc/%" PRId64 "/stat", pid);
    SCOPED(buf) text = {0};
    if (!file_read(path, 4096, &text, err))
        return false;
    const char *name_end = strrchr(buf_text(&text), ')');
    const char *field = name_end;
    int64_t fields[STARTED + 1] = {0};
    for (int number = STATE; field && number <= STARTED; number++)
        if ((field = strchr(field + 1, ' ')))
            fields[number] = strtoll(field, NULL, 10);
    if (!field)
        return tide_fail(err, TIDE_FAILED, "%s is cut short", path);
    *status = (struct process_status){.pid = (pid_t)pid,
                                      .parent = (pid_t)fields[PARENT],
                                      .group = (pid_t)fields[GROUP],
                                      .session = (pid_t)fields[SESSION],
                                      .started_ticks = fields[STARTED],
                                      .has_ended = name_end[2] == 'Z' && fields[THREADS] <= 1};
    return true;
}

bool process_self(struct process *self, tide_error *err) {
    SCOPED(buf) boot = {0};
    struct process_status status = {0};
    struct stat namespace;
    if (!file_read("/proc/sys/kernel/random/boot_id", 64, &boot, err) ||
        !process_read_status(getpid(), &status, err))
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
    struct process_status status = {0};
    tide_error unreadable; /* /proc may hide another user's process, which proves nothing. */
    return process_read_status(process->pid, &status, &unreadable) &&
           (status.has_ended || status.started_ticks != process->started_ticks);
}
