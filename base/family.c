#include "base/family.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

static int compare_pids(const void *a, const void *b) {
    return ((const struct relative *)a)->status.pid - ((const struct relative *)b)->status.pid;
}

bool family_read(struct family *family, tide_error *err) {
    DIR *proc = opendir("/proc");
    if (!proc)
        return tide_fail(err, TIDE_FAILED, "cannot list /proc: %s", strerror(errno));
    for (const struct dirent *entry; (entry = readdir(proc));) {
        int64_t pid = 0;
        struct relative relative = {0};
        tide_error just_ended;
        if (!text_to_int(entry->d_name, &pid) ||
            !process_read_status(pid, &relative.status, &just_ended))
            continue;
        family->all = mem_resize(family->all, family->count + 1, sizeof relative);
        family->all[family->count++] = relative;
    }
    (void)closedir(proc); /* It was only read. */
    if (family->count == 0)
        return tide_fail(err, TIDE_FAILED, "/proc shows no process");
    qsort(family->all, family->count, sizeof *family->all, compare_pids);
    return true;
}

void family_drop(struct family *family) {
    free(family->all);
}

void family_choose_session(struct family *family, pid_t session) {
    for (size_t i = 0; i < family->count; i++)
        family->all[i].is_chosen |= family->all[i].status.session == session;
}

void family_choose_children(struct family *family, pid_t parent) {
    for (size_t i = 0; i < family->count; i++)
        family->all[i].is_chosen |= family->all[i].status.parent == parent;
}

/* /proc is not read in an instant: a "parent" younger than its child has only taken over a pid. */
static bool has_chosen_parent(const struct family *family, const struct relative *child) {
    struct relative wanted = {.status.pid = child->status.parent};
    const struct relative *parent =
        bsearch(&wanted, family->all, family->count, sizeof wanted, compare_pids);
    return parent && parent->is_chosen &&
           parent->status.started_ticks <= child->status.started_ticks;
}

void family_choose_descendants(struct family *family) {
    for (bool grew = true; grew;) {
        grew = false;
        for (struct relative *each = family->all; each < family->all + family->count; each++)
            if (!each->is_chosen && has_chosen_parent(family, each))
                grew = each->is_chosen = true;
    }
}

bool relative_signal(const struct relative *relative, int number) {
    pid_t pid = relative->status.pid;
    /* The handle is taken before the check, so the process cannot change between check and
     * signal. Before Linux 5.1, or where a container forbids that call, there is only the check. */
    FREED char *path = mem_format("/proc/%d", (int)pid);
    CLOSED int handle = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct process_status now;
    tide_error gone;
    if (handle < 0 || !process_read_status(pid, &now, &gone) || now.has_ended ||
        now.started_ticks != relative->status.started_ticks)
        return false;
    if (syscall(SYS_pidfd_send_signal, handle, number, NULL, 0) == 0)
        return true;
    return (errno == ENOSYS || errno == EPERM) && kill(pid, number) == 0;
}
