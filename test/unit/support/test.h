/* test.h: cmocka, with tests that register themselves. `unit-cron '*weekday*'` runs a subset. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include <cmocka.h>

#include "base/error.h"

#define TEST(name)                                              \
    static void name(void **state);                             \
    __attribute__((constructor)) static void name##_add(void) { \
        test_add(#name, name);                                  \
    }                                                           \
    static void name(__attribute__((unused)) void **state)

/* `call` is given `&err`, which these declare. */
#define assert_succeeds(call)                    \
    do {                                         \
        tide_error err = {0};                    \
        if (!(call))                             \
            fail_msg("%s: %s", #call, err.text); \
    } while (0)
#define assert_refused(call, words)       \
    do {                                  \
        tide_error err = {0};             \
        assert_false(call);               \
        assert_contains(err.text, words); \
    } while (0)

void test_add(const char *name, CMUnitTestFunction function);
void assert_contains(const char *text, const char *words);

/* Opens a file of the `shared` folder beside the checkout, or skips the test, saying why. */
FILE *test_open_shared(const char *name);
/* A path in a scratch folder that is removed when the program ends. Valid until the next call. */
const char *test_scratch_path(const char *name);
