#include "base/mem.h"
#include "executor/catalog.h"
#include "test/unit/support/test.h"

static bool check_two(tide_module first, tide_module second, tide_error *err) {
    return modules_check((struct modules){(const tide_module *[]){&first, &second}, 2}, err);
}

TEST(an_operation_with_no_role_is_refused) {
    const tide_operation operations[] = {{.command = "open door"}, {0}};
    assert_refused(check_two((tide_module){.name = "a"},
                             (tide_module){.name = "b", .operations = operations}, &err),
                   "\"open door\" has no role");
}

TEST(two_handlers_of_one_name_are_refused) {
    const tide_handler *const handlers[] = {&(tide_handler){.name = "twin"}, NULL};
    assert_refused(check_two((tide_module){.name = "a", .handlers = handlers},
                             (tide_module){.name = "b", .handlers = handlers}, &err),
                   "handler \"twin\" is declared twice");
}

static bool refuse_all(UNUSED const void *params, tide_error *err) {
    return tide_fail(err, TIDE_FAILED, "the end is before the start");
}

TEST(a_handlers_own_check_refuses_as_invalid) {
    tide_error err;
    assert_null(offer_parse_params(&(struct offer){.handler.check = refuse_all}, NULL, NULL, &err));
    assert_int_equal(err.code, TIDE_INVALID);
    assert_string_equal(err.text, "params: the end is before the start");
}
