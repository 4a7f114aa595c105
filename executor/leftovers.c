#include "executor/leftovers.h"

#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/cancel.h"
#include "base/clock.h"
#include "base/family.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"

/* Recovery holds the store's lock meanwhile. What outlasts KILL by this long is stuck in the
 * kernel, and will run no more of its own code. */
#define PATIENCE_MS SECOND_MS
#define STEP_MS 10
enum { ENVIRONMENT_LIMIT = 8 << 20 };

char *leftovers_mark(const struct process *daemon) {
    return mem_format(LEFTOVERS_VARIABLE "=%" PRId64 ":%" PRId64 ":", daemon->pid,
                      daemon->started_ticks);
}

static bool vouches_for_session(const struct process_status *status, const char *mark) {
    FREED char *path = mem_format("/proc/%d/environ", (int)status->pid);
    SCOPED(buf) entries = {0};
    tide_error not_ours;
    if (!file_read(path, ENVIRONMENT_LIMIT, &entries, &not_ours))
        return false;
    FREED char *childs_mark = mem_format("%s%d", mark, (int)status->session);
    for (size_t at = 0; at < entries.length; at += strlen(entries.data + at) + 1)
        if (text_equal(entries.data + at, childs_mark) ||
            (text_equal(entries.data + at, mark) && status->pid == status->session))
            return true;
    return false;
}

/* Which processes: those of the sessions that `mark` vouches for, or else those of `session`. */
struct quarry {
    const char *mark;
    pid_t session;
};

static void choose(struct family *family, struct quarry quarry) {
    if (!quarry.mark)
        family_choose_session(family, quarry.session);
    for (struct relative *each = family->all; each < family->all + family->count; each++)
        if (quarry.mark && !each->is_chosen && vouches_for_session(&each->status, quarry.mark))
            family_choose_session(family, each->status.session);
    family_choose_descendants(family);
}

static bool signal_chosen(const struct family *family, int number) {
    bool any = false;
    for (const struct relative *each = family->all; each < family->all + family->count; each++)
        if (each->is_chosen && each->status.pid != getpid())
            any |= relative_signal(each, number);
    return any;
}

static bool find_and_signal(struct family *family, struct quarry quarry, int number) {
    tide_error err;
    if (!family_read(family, &err)) {
        log_warning("cannot look for the processes that a run left: %s", err.text);
        return false;
    }
    choose(family, quarry);
    return signal_chosen(family, number);
}

/* They are stopped first, and looked for again. Otherwise one could start another meanwhile, for
 * which nobody would be left to vouch. */
static void end(struct quarry quarry) {
    SCOPED(family) stopped = {0};
    SCOPED(family) killed = {0};
    if (!find_and_signal(&stopped, quarry, SIGSTOP))
        return;
    (void)find_and_signal(&killed, quarry, SIGKILL);
    int64_t until_ms = clock_monotonic_ms(clock_system()) + PATIENCE_MS;
    tide_error never;
    while (signal_chosen(&stopped, SIGKILL) || signal_chosen(&killed, SIGKILL))
        if (clock_monotonic_ms(clock_system()) >= until_ms ||
            !cancel_sleep(NULL, STEP_MS, &never)) {
            log_warning("a process that a run left was sent KILL, and has not gone yet");
            return;
        }
}

void leftovers_end(const struct process *daemon, const struct process *self) {
    FREED char *mark = leftovers_mark(daemon);
    if (text_equal(daemon->host, self->host))
        end((struct quarry){.mark = mark});
}

void leftovers_end_session(pid_t session) {
    end((struct quarry){.session = session});
}
