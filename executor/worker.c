/* The runner that calls a handler on a thread of the host's pool. */
#include <string.h>

#include "base/field_parse.h"
#include "base/json.h"
#include "executor/execution.h"

/* They were checked when the run was accepted, but perhaps by another release. */
static void *read_params(const struct execution *execution, tide_error *err) {
    if (!execution->handler) {
        modules_find_handler(execution->env.host->modules, execution->handler_name, err);
        return NULL;
    }
    json_auto_t *params = json_read_typed(execution->params, strlen(execution->params), err);
    if (!params)
        return NULL;
    return handler_parse_params(execution->handler, params, execution->env.settings->zone, err);
}

static bool call_handler(struct execution *execution, tide_error *err) {
    FIELDS void *params = read_params(execution, err);
    if (params)
        return execution->handler->run(&execution->handle, params, err);
    tide_give_up(&execution->handle);
    return false;
}

static void work(struct task *task) {
    struct execution *execution = CONTAINER_OF(task, struct execution, task);
    tide_error err = {0};
    bool succeeded = !execution_begin(execution) || call_handler(execution, &err);
    execution_end(execution, succeeded ? NULL : &err);
}

static void start(struct execution *execution) {
    execution->task.run = work;
    pool_submit(execution->env.host->workers, &execution->task);
}

static void cancel(struct execution *execution) {
    if (pool_withdraw(execution->env.host->workers, &execution->task))
        execution_end(execution, NULL);
}

const struct runner worker_runner = {start, cancel};

struct fan_out {
    const struct cancel *cancel;
    void (*each)(size_t index, void *arg);
    void *arg;
};

static void unless_cancelled(size_t index, void *arg) {
    const struct fan_out *fan_out = arg;
    if (!cancel_is_raised(fan_out->cancel))
        fan_out->each(index, fan_out->arg);
}

void tide_for_each(tide_run *run, size_t count, size_t width, void (*each)(size_t index, void *arg),
                   void *arg) {
    struct fan_out fan_out = {run->env->cancel, each, arg};
    pool_for_each(run->env->host->workers, count, width, unless_cancelled, &fan_out);
}
