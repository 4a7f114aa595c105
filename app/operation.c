#include "app/operation.h"

#include "base/field_parse.h"

struct operation *operations_of(struct modules modules) {
    struct operation *all = mem_alloc(sizeof *all);
    size_t count = 0;
    for (size_t i = 0; i < modules.count; i++) {
        for (const tide_operation *spec = modules.all[i]->operations; spec && spec->command;
             spec++) {
            all = mem_resize(all, count + 2, sizeof *all);
            all[count++] = (struct operation){spec, i};
            all[count] = (struct operation){0};
        }
    }
    return all;
}

json_t *operation_call(struct host *host, struct operation operation, json_t *input,
                       struct cancel *cancel, tide_error *err) {
    SCOPED(tide_env) env = env_open(host, operation.module, cancel);
    env.input = input;
    struct field_context context = {.zone = env.settings->zone};
    FIELDS void *values = field_parse(operation.spec->input, input, &context, err);
    return values ? operation.spec->run(&env, values, err) : NULL;
}
