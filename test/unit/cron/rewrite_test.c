#include "cron/rewrite.h"

#include "base/json.h"
#include "base/text.h"
#include "test/unit/cron/support.h"

static void assert_imported(const char *expression, enum quartz quartz, const char *expected) {
    json_auto_t *notes = json_array();
    tide_error err = {0};
    FREED char *imported = cron_rewrite(expression, quartz, notes, &err);
    if (!text_equal(imported, expected))
        fail_msg("%s gives %s. %s", expression, imported ? imported : "nothing", err.text);
}

static char *notes_on(const char *expression, enum quartz quartz) {
    json_auto_t *notes = json_array();
    FREED char *imported = NULL;
    assert_succeeds(imported = cron_rewrite(expression, quartz, notes, &err));
    return json_write(notes);
}

TEST(what_quartz_misread_is_rewritten_as_it_was_read) {
    static const char *const rows[][2] = {
        {"0 0 4RR * * ?", "0 0 4 * * ?"},
        {"0 0 9:30 * * ?", "0 0 9 * * ?"},
        {"0 1.5 9;18 * * ?", "0 1 9 * * ?"},
        {"0 0/15x *5 * * ?x", "0 0/15 * * * ?"},
        {"0 0／5 9，18 * * ?", "0 0 9 * * ?"},
        {"0 9、18 9－18 ? * MON，WED", "0 9 9 ? * MON"},
        {"*/５ 0/５ 9-１８ * * ?", "*/5 0/5 9-1 * * ?"},
        {"0 0 9 ? * MONDAY-FRIDAY", "0 0 9 ? * MON"},
        {"0 0 9 ? JAN/3 mon-fri/2", "0 0 9 ? JAN MON-FRI"},
        {"0 0 9 1 NOV-FEB/2 ?", "0 0 9 1 NOV-FEB ?"},
        {"5/0 10-20/0 */0 */-5 * ?", "5 10 * * * ?"},
        {"0 0-59/90 * * * ?", "0 0 * * * ?"},
        {"0 99/5 99 98 99 2", "0 */5 * ? * 2"},
        {"0 0 1,,2, 1,? * 2", "0 0 1,2 ? * 2"},
        {"0 0 9 L-W * ?", "0 0 9 LW * ?"},
        {"0 0 9 5-0 5-0/2 ?", "0 0 9 5-31 5-12/2 ?"},
        {"0 0 9 1-5W * ?", "0 0 9 1-5 * ?"},
        {"0 0 9 ? * 2-6L", "0 0 9 ? * 2-6"},
        {"0 0 9 ? * 2-6#1", "0 0 9 ? * 2-6"},
        {"0 0 9 ? * 2,6#3", "0 0 9 ? * 2#3"},
        {"0 0 9 ? * 6-3/3,4#2", "0 0 9 ? * 2#2"},
        {"0 0 9 ? * L-2", "0 0 9 ? * SAT"},
        {"0 0 9 ? * LW", "0 0 9 ? * SAT"},
        {"0 0 9 ? * 0#1", "0 0 9 ? * 7#1"},
        {"0 0 9 1 1,L ? 0/4", "0 0 9 1 1 ? 1972/4"},
        {"0 0 9 1 1 ? 25,1900-2300", "0 0 9 1 1 ? 1970-2199"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_refused(cron_parse(rows[i][0], &err), "");
        for (enum quartz quartz = QUARTZ_UNKNOWN; quartz <= QUARTZ_NEW; quartz++)
            assert_imported(rows[i][0], quartz, rows[i][1]);
    }
}

TEST(a_valid_expression_is_imported_as_it_was_written) {
    assert_imported(" 00 /5  9 ? july mon-friday\n", QUARTZ_OLD, "00 /5  9 ? july mon-friday");
    assert_imported("0 0 9 ? * L", QUARTZ_OLD, "0 0 9 ? * L");
    assert_imported("0 0 9 1,L * ?", QUARTZ_OLD, "0 0 9 1,L * ?");
    assert_imported("0 0 0 30 2 ?", QUARTZ_NEW, "0 0 0 30 2 ?");
}

TEST(what_quartz_refused_or_never_fired_is_not_made_to_fire) {
    static const char *const expressions[] = {
        "",
        "30 2 * * 1",
        "0 0 2 * * *",
        "0 0/90 * * * ?",
        "0 0/5x * * * ?",
        "0 0 9 * * ？",
        "0 , 9 * * ?",
        "0 0 9 1 L ?",
        "0 L 9 * * ?",
        "0 0 9 ? * 8#1",
        "0 0 9 0W * ?",
        "0 0 9 * * ? 25",
        "0 0 9 * * ? 2200",
        "0 0 9 * * ? L",
        "0 0 9 ? * 2,6L",
    };
    for (size_t i = 0; i < COUNT_OF(expressions); i++)
        for (enum quartz quartz = QUARTZ_UNKNOWN; quartz <= QUARTZ_NEW; quartz++)
            assert_imported(expressions[i], quartz, NULL);
    json_auto_t *notes = json_array();
    assert_refused(cron_rewrite("0 0/90 * * * ?", QUARTZ_OLD, notes, &err), "too large a step");
}

TEST(only_the_old_parser_ignored_extra_fields) {
    assert_imported("0 0 9 * * ? * nightly report", QUARTZ_OLD, "0 0 9 * * ? *");
    assert_imported("0 0 9 * * ? * nightly report", QUARTZ_UNKNOWN, "0 0 9 * * ? *");
    assert_imported("0 0 9 * * ? * nightly report", QUARTZ_MID, NULL);
}

TEST(the_old_parser_gave_a_lists_w_to_its_lowest_day) {
    assert_imported("0 0 9 1,15W * ?", QUARTZ_OLD, "0 0 9 1W * ?");
    assert_imported("0 0 9 15W,20 * ?", QUARTZ_OLD, "0 0 9 15W * ?");
    assert_imported("0 0 9 1,15W * ?", QUARTZ_MID, "0 0 9 1,15W * ?");
    assert_imported("0 0 9 1,15W * ?", QUARTZ_UNKNOWN, "0 0 9 1,15W * ?");
    FREED char *unsure = notes_on("0 0 9 1,15W * ?", QUARTZ_UNKNOWN);
    assert_contains(unsure, "read this as `0 0 9 1W * ?`");
}

TEST(each_parsers_faults_are_told_to_those_who_had_it) {
    static const struct {
        const char *expression;
        enum quartz quartz;
        const char *words;
    } rows[] = {
        {"0 0 9 31W * ?", QUARTZ_OLD, "stray fires stop"},
        {"0 0 9 L-29W * ?", QUARTZ_OLD, "now skipped"},
        {"0 0 9 15W * ?", QUARTZ_OLD, "[]"},
        {"0 0 9 L * ?", QUARTZ_MID, "3.1 to 3.3 missed"},
        {"0 0 9 L * ?", QUARTZ_UNKNOWN, "3.1 to 3.3 missed"},
        {"0 0 9 L * ?", QUARTZ_NEW, "[]"},
        {"0 0 9 L-2,27 * ?", QUARTZ_NEW, "a list that has an `L`"},
        {"0 0 9,18 LW * ?", QUARTZ_NEW, "from 3.4 missed"},
        {"0 0 9 1 * ?", QUARTZ_UNKNOWN, "[]"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        FREED char *notes = notes_on(rows[i].expression, rows[i].quartz);
        assert_contains(notes, rows[i].words);
    }
}
