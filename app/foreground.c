/* `tidemark run`: one run in this process, with or without a daemon. */
#include "app/command.h"
#include "app/follow.h"
#include "app/lifecycle.h"
#include "app/node.h"
#include "base/json.h"
#include "executor/journal.h"
#include "scheduler/trigger.h"

static const tide_field run_fields[] = {
    {TIDE_FIELD(struct trigger, name), .required = true, .max = 100,
     .help = "A job, or else a handler"},
    {TIDE_FIELD(struct trigger, params), .help = "Parameters; they are laid over a job's"},
    {0},
};

struct foreground {
    struct lifecycle life;
    struct follower follower;
    uv_work_t following;
};

/* The run outlasts a database that is away, so this does too. The journal reports the outage. */
static void follow_to_the_end(uv_work_t *work) {
    struct foreground *foreground = CONTAINER_OF(work, struct foreground, following);
    struct cancel *stopped = &foreground->life.stopped;
    tide_error err;
    while (!follower_wait(&foreground->follower, stopped, &err) && err.code != TIDE_NOT_FOUND &&
           cancel_sleep(stopped, SECOND_MS / 4, &err))
        continue;
}

static void on_followed(uv_work_t *work, UNUSED int status) {
    lifecycle_stop(&CONTAINER_OF(work, struct foreground, following)->life);
}

static bool start(struct foreground *foreground, struct trigger trigger, tide_error *err) {
    struct host *host = foreground->life.host;
    FREED char *node = node_foreground_name();
    struct journal_options options = {.role = JOURNAL_FOREGROUND, .node = node};
    if (!host_open_stores(host, MIGRATE_CREATE_ONLY, err) || !host_start(host, &options, err) ||
        !host_apply(host, NULL, err))
        return false;
    journal_open(host->journal);
    SCOPED(tide_env) env = env_open(host, 0, NULL);
    trigger.kind = TRIGGER_FOREGROUND;
    json_auto_t *run = trigger_run(&env, &trigger, err);
    if (!run)
        return false;
    foreground->follower.id = json_integer_value(json_object_get(run, "id"));
    if (uv_queue_work(&foreground->life.loop, &foreground->following, follow_to_the_end,
                      on_followed) != 0)
        abort(); /* It fails only when given no function. */
    return true;
}

static int run(const struct invocation *invocation, const void *input, tide_error *err) {
    struct host *host = invocation->host;
    struct foreground foreground = {.life.host = host, .follower.host = host};
    if (!lifecycle_init(&foreground.life, err))
        return EXIT_FAILURE;
    bool started = start(&foreground, *(const struct trigger *)input, err);
    if (started)
        lifecycle_run(&foreground.life);
    lifecycle_finish(&foreground.life);
    host_stop(host); /* If the run was still waiting, this is what ends it. */
    SCOPED(follower) follower = foreground.follower;
    if (!started || (!follower.has_ended && !follower_step(&follower, NULL, err)))
        return EXIT_FAILURE;
    err->code = TIDE_OK;
    return follower_conclude(&follower, invocation);
}

const struct command run_command = {
    {.command = "run",
     .arguments = "name params",
     .help = "Run a job or a handler once, here, and record it",
     .input = TIDE_TABLE(struct trigger, run_fields)},
    run,
};
