/* `tidemark run`: one run in this process, with or without a daemon. */
#include "app/command.h"
#include "app/follow.h"
#include "app/foreground.h"
#include "scheduler/trigger.h"

static const tide_field run_fields[] = {
    {TIDE_FIELD(struct trigger, name), .required = true, .max = 100,
     .help = "A job, or else a handler"},
    {TIDE_FIELD(struct trigger, params), .help = "Parameters; they are laid over a job's"},
    {0},
};

struct one_off {
    const struct invocation *invocation;
    struct trigger trigger;
    struct follower follower;
    tide_error *refusal;
};

static void one_off_drop(struct one_off *one_off) {
    follower_drop(&one_off->follower);
}

static void trigger_and_follow(struct cancel *stopped, void *arg) {
    struct one_off *one_off = arg;
    SCOPED(tide_env) env = env_open(one_off->invocation->host, 0, stopped);
    env.actor = one_off->invocation->actor;
    env.action = run_command.spec.command;
    json_auto_t *run = trigger_run(&env, &one_off->trigger, one_off->refusal);
    one_off->follower.id = json_integer_value(json_object_get(run, "id"));
    /* The run outlasts a database that is away, so this does too. The journal reports the outage.
     */
    tide_error err;
    while (run && !follower_wait(&one_off->follower, stopped, &err) && err.code != TIDE_NOT_FOUND &&
           cancel_sleep(stopped, SECOND_MS / 4, &err))
        continue;
}

static int run(const struct invocation *invocation, const void *input, tide_error *err) {
    SCOPED(one_off) one_off = {
        invocation, *(const struct trigger *)input, {.host = invocation->host}, err};
    struct follower *follower = &one_off.follower;
    one_off.trigger.kind = TRIGGER_FOREGROUND;
    if (!foreground_do(invocation->host, trigger_and_follow, &one_off, err) || follower->id == 0 ||
        (!follower->has_ended && !follower_step(follower, NULL, err)))
        return EXIT_FAILURE;
    err->code = TIDE_OK;
    return follower_conclude(follower, invocation);
}

const struct command run_command = {
    {.command = "run",
     .arguments = "name params",
     .help = "Run a job or a handler once, here, and record it",
     .input = TIDE_TABLE(struct trigger, run_fields)},
    run,
};
