/* Answers recorded from Quartz. A row is: expression, zone, after, and the next five fires. */
#include <string.h>

#include "base/text.h"
#include "cron/rewrite.h"
#include "test/unit/cron/support.h"

static void assert_row(char *row) {
    char *expression = strsep(&row, "\t");
    const struct zone *zone = zone_named(strsep(&row, "\t"));
    int64_t after_ms = instant_ms(strsep(&row, "\t"));
    const char *expected = strsep(&row, "\n");
    for (char *tab; (tab = strstr(expression, "\\t"));) {
        *tab = '\t';
        memmove(tab + 1, tab + 2, strlen(tab + 2) + 1);
    }
    tide_error err = {0};
    SCOPED(cron) *cron = cron_parse(expression, &err);
    FREED char *answer = cron ? fires_text(cron, zone, after_ms, 5) : mem_strdup("invalid");
    if (strcmp(answer, expected) != 0)
        fail_msg("%s gives %s, not %s. %s", expression, answer, expected, err.text);

    /* No row is one that Quartz misreads, so an import changes none and rescues none. */
    json_auto_t *notes = json_array();
    FREED char *imported = cron_rewrite(expression, QUARTZ_NEW, notes, &err);
    FREED char *trimmed = cron ? text_trimmed(expression) : NULL;
    if (!text_equal(imported, trimmed))
        fail_msg("%s is imported as %s", expression, imported ? imported : "nothing");
}

static int count_rows_checked(const char *name) {
    FILE *file = test_open_shared(name);
    char row[1024];
    assert_non_null(fgets(row, sizeof row, file));
    int count = 0;
    for (; fgets(row, sizeof row, file); count++)
        assert_row(row);
    assert_int_equal(fclose(file), 0);
    return count;
}

TEST(every_recorded_expression_fires_as_in_quartz) {
    assert_int_equal(count_rows_checked("cron/quartz-vectors.tsv"), 1472);
}

TEST(every_recorded_clock_change_is_crossed_as_in_quartz) {
    assert_int_equal(count_rows_checked("cron/quartz-dst.tsv"), 80);
}
