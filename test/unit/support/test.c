#include "test/unit/support/test.h"

#include <ftw.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/mem.h"

static struct CMUnitTest *tests;
static size_t test_count;
static char scratch[] = "/tmp/tidemark-unit-XXXXXX";

void test_add(const char *name, CMUnitTestFunction function) {
    tests = mem_resize(tests, test_count + 1, sizeof *tests);
    tests[test_count++] = (struct CMUnitTest){.name = name, .test_func = function};
}

void assert_contains(const char *text, const char *words) {
    if (!text || !strstr(text, words))
        fail_msg("\"%s\" lacks \"%s\"", text ? text : "(null)", words);
}

FILE *test_open_shared(const char *name) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "../shared/%s", name);
    FILE *file = fopen(path, "r");
    if (!file) {
        print_message("%s is absent\n", path);
        skip();
    }
    return file;
}

const char *test_scratch_path(const char *name) {
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", scratch, name);
    return path;
}

static int remove_entry(const char *path, UNUSED const struct stat *status, UNUSED int type,
                        UNUSED struct FTW *walk) {
    return remove(path);
}

int main(int argc, char **argv) {
    mem_init();
    if (!mkdtemp(scratch))
        return EXIT_FAILURE;
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    int failed = _cmocka_run_group_tests(argv[0], tests, test_count, NULL, NULL);
    free(tests);
    bool removed = nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS) == 0;
    return failed == 0 && removed ? EXIT_SUCCESS : EXIT_FAILURE;
}
