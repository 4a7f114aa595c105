#include "app/foreground.h"

#include "app/lifecycle.h"
#include "app/node.h"
#include "scheduler/timetable.h"

struct foreground {
    struct lifecycle life;
    uv_work_t request;
    foreground_work *work;
    void *arg;
};

static void do_work(uv_work_t *request) {
    struct foreground *foreground = CONTAINER_OF(request, struct foreground, request);
    foreground->work(&foreground->life.stopped, foreground->arg);
}

static void on_done(uv_work_t *request, UNUSED int status) {
    lifecycle_stop(&CONTAINER_OF(request, struct foreground, request)->life);
}

static bool start(struct foreground *foreground, struct fire_source *timetable, tide_error *err) {
    struct host *host = foreground->life.host;
    FREED char *node = node_foreground_name();
    struct journal_options options = {JOURNAL_FOREGROUND, node, timetable};
    if (!host_open_stores(host, MIGRATE_CREATE_ONLY, err) || !host_start(host, &options, err) ||
        !host_apply(host, NULL, err))
        return false;
    journal_open(host->journal);
    if (uv_queue_work(&foreground->life.loop, &foreground->request, do_work, on_done) != 0)
        abort(); /* It fails only when given no function. */
    return true;
}

bool foreground_do(struct host *host, foreground_work *work, void *arg, tide_error *err) {
    struct foreground foreground = {.life.host = host, .work = work, .arg = arg};
    if (!lifecycle_init(&foreground.life, err))
        return false;
    struct fire_source *timetable = timetable_new(host); /* For what follows from its run. */
    bool started = start(&foreground, timetable, err);
    if (started)
        lifecycle_run(&foreground.life);
    lifecycle_finish(&foreground.life);
    host_stop(host); /* If a run was still waiting, this is what ends it. */
    timetable_free(timetable);
    return started;
}
