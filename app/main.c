#include "app/command.h"
#include "jobs/dingtalk/dingtalk.h"
#include "jobs/generic/generic.h"
#include "jobs/sqltask/sqltask.h"
#include "jobs/taobao/taobao.h"

int main(int argc, char **argv) {
    static const tide_module *const modules[] = {&tide_generic_module, &tide_taobao_module,
                                                 &tide_dingtalk_module, &tide_sqltask_module, NULL};
    static const struct command *const commands[] = {&demo_command, NULL};
    return app_main(argc, argv, &(struct program){modules, commands, clock_system()});
}
