/* An executor with one handler of its own: greeter run greet '{"name": "Ada"}' */
#include <tidemark.h>

struct greeting {
    const char *name;
    int64_t times;
};

static const tide_field fields[] = {
    {TIDE_FIELD(struct greeting, name), .required = true, .help = "Whom to greet"},
    {TIDE_FIELD(struct greeting, times), .fallback = "1", .min = 1, .max = 9, .help = "How often"},
    {0},
};

static bool greet(tide_run *run, const void *params, tide_error *err) {
    const struct greeting *greeting = params;
    for (int64_t i = 0; i < greeting->times; i++) {
        tide_log(run, "Hello, %s", greeting->name);
        if (!tide_sleep(run->env, 10, err)) /* False on a kill, a timeout or a shutdown. */
            return false;
    }
    return json_object_set_new(run->result, "greeted", json_integer(greeting->times)) == 0;
}

static const tide_handler handler = {
    .name = "greet", .params = TIDE_TABLE(struct greeting, fields), .run = greet};

int main(int argc, char **argv) {
    const tide_module ours = {.name = "ours", .handlers = (const tide_handler *[]){&handler, NULL}};
    return tide_main(argc, argv, (const tide_module *[]){&ours, &tide_generic_module, NULL});
}
