#include <string.h>

#include "base/text.h"
#include "test/unit/cron/support.h"

struct mistake {
    const char *expression, *words;
    const char *correction; /* NULL where none must be offered. */
};

static void assert_mistakes(const struct mistake *mistakes) {
    for (const struct mistake *mistake = mistakes; mistake->expression; mistake++) {
        tide_error err = {0};
        assert_null(cron_parse(mistake->expression, &err));
        assert_int_equal(err.code, TIDE_INVALID);
        assert_contains(err.text, mistake->words);
        FREED char *correction = cron_correction(mistake->expression);
        if (!text_equal(correction, mistake->correction))
            fail_msg("%s: %s", mistake->expression, err.text);
        if (correction)
            assert_contains(err.text, correction);
    }
}
#define ASSERT_MISTAKES(...) assert_mistakes((const struct mistake[]){__VA_ARGS__, {0}})

TEST(a_message_gives_the_field_the_position_and_what_the_correction_would_do) {
    assert_refused(cron_parse("0 0  1,9;18 * * ?", &err),
                   "hour field, character 8: `9;18` has a stray `;18` after `9`. Did you mean "
                   "`0 0 1,9,18 * * ?`? That runs at 01:00, 09:00 and 18:00 every day");
    assert_null(cron_correction("0 0 9 * * ?"));
}

TEST(junk_after_a_value_is_refused) {
    ASSERT_MISTAKES({"0 0 4RR * * ?", "stray `RR`", "0 0 4 * * ?"},
                    {"0 0 9:30 * * ?", "stray `:30`", "0 30 9 * * ?"},
                    {"0 0 1.5 * * ?", "stray `.5`", "0 0 1,5 * * ?"},
                    {"0 0 9~18 * * ?", "stray `~18`", "0 0 9-18 * * ?"},
                    {"0 0/15x * * * ?", "minute field, character 3", "0 0/15 * * * ?"},
                    {"0 *5 * * * ?", "stray `5`", "0 */5 * * * ?"},
                    {"0 0 0 * * ?x", "stray `x`", "0 0 0 * * ?"},
                    {"0 0 0 L-W * ?", "stray `-W`", "0 0 0 LW * ?"},
                    {"0 0 9:00-18:00 * * ?", "stray", NULL},
                    {"0 0 0 * Foo ?", "1-12 or JAN-DEC", NULL});
}

TEST(a_full_width_character_is_named) {
    ASSERT_MISTAKES({"0 0 9 * * ？", "character 11 is a full-width `？` (U+FF1F); switch the input",
                     "0 0 9 * * ?"},
                    {"0 0 9，18 ＊ * ?", "character 6", "0 0 9,18 * * ?"},
                    {"0 0 9、18 * * ?", "U+3001", "0 0 9,18 * * ?"},
                    {"0 0 9－18 * * ?", "U+FF0D", "0 0 9-18 * * ?"},
                    {"0 0／5 * * * ?", "U+FF0F", "0 0/5 * * * ?"},
                    {"0 */５ * * * ?", "U+FF15", "0 */5 * * * ?"},
                    {"0 0 9 ? * MON，WED", "U+FF0C", "0 0 9 ? * MON,WED"},
                    {"0\u30000 9 * * ?", "a full-width space", "0 0 9 * * ?"},
                    {"0\u00A00 9 * * ?\u200B", "a no-break space", "0 0 9 * * ?"},
                    {"0 0 9\033 * * ?", "control character (U+001B)", NULL});
}

TEST(names_that_quartz_would_misread_are_refused) {
    ASSERT_MISTAKES({"0 0 0 ? * MONDAY-FRIDAY", "three-letter", "0 0 0 ? * MON-FRI"},
                    {"0 0 0 ? * MONDAY#2", "three-letter", "0 0 0 ? * MON#2"},
                    {"0 0 0 1 JAN/3 ?", "step after a name", "0 0 0 1 1/3 ?"},
                    {"0 0 0 ? * MON-FRI/2", "step after a name", "0 0 0 ? * 2-6/2"},
                    {"0 0 0 1 NOV-FEB/2 ?", "step after a name", "0 0 0 1 11-2/2 ?"},
                    {"0 0 0 1 JAN-3 ?", "mixes a name and a number", "0 0 0 1 JAN-MAR ?"});
}

TEST(a_step_below_one_is_refused) {
    ASSERT_MISTAKES({"0 5/0 * * * ?", "1 or more", "0 5 * * * ?"},
                    {"0 10-20/0 * * * ?", "1 or more", "0 10-20 * * * ?"},
                    {"0 */0 * * * ?", "1 or more", "0 * * * * ?"},
                    {"0 */-5 * * * ?", "1 or more", "0 */5 * * * ?"});
}

TEST(a_step_too_large_points_to_a_fixed_rate_or_the_next_field) {
    ASSERT_MISTAKES({"0 0/90 * * * ?", "at most 59, and restarts every hour", "0 0 * * * ?"},
                    {"0 0-59/90 * * * ?", "fixed rate of 5400 seconds. The nearest", "0 0 * * * ?"},
                    {"0 0/60 * * * ?", "Did you mean", "0 0 * * * ?"},
                    {"0 */120 * * * ?", "Did you mean", "0 0 0/2 * * ?"},
                    {"0/3600 * * * * ?", "Did you mean", "0 0 * * * ?"},
                    {"0 0 0/24 * * ?", "at most 23", "0 0 0 * * ?"},
                    {"0 0 0 1/32 * ?", "at most 31", NULL}, {"0 0 0 1 1/13 ?", "at most 12", NULL},
                    {"0 0 0 ? * 1/8", "at most 7", NULL});
}

TEST(a_number_outside_its_field_is_refused) {
    ASSERT_MISTAKES(
        {"0 99 * * * ?", "outside 0-59", "0 * * * * ?"},
        {"0 0 0 * * 98", "outside 1 (Sunday)", "0 0 0 * * ?"},
        {"0 0 24 * * ?", "outside 0-23", "0 0 0 * * ?"},
        {"0 0 16-24 * * ?", "outside 0-23", "0 0 16-23 * * ?"},
        {"0 0 25 * * ?", "outside 0-23", NULL}, {"0 4294967296 0 * * ?", "outside 0-59", NULL},
        {"0 0 0 5-0 * ?", "outside 1-31", "0 0 0 5-31 * ?"},
        {"0 0 0 0/5 * ?", "outside 1-31", "0 0 0 1/5 * ?"},
        {"0 0 0 0W * ?", "outside 1-31", "0 0 0 1W * ?"},
        {"0 0 0 L-31 * ?", "more than 30 days", NULL}, {"0 0 0 ? * 8#1", "day of week field", NULL},
        {"0 0 0 ? * 2#6", "1 to 5", NULL});
}

TEST(a_bad_year_is_refused) {
    ASSERT_MISTAKES({"0 0 0 * * ? 25", "outside 1970-2199", "0 0 0 * * ? 2025"},
                    {"0 0 0 * * ? 2200", "year field, character 13", NULL},
                    {"0 0 0 * * ? L", "only for the day", NULL},
                    {"0 0 0 * * ? 0/4", "outside 1970-2199", "0 0 0 * * ? 1972/4"},
                    {"0 0 0 * * ? 2030-2026", "backwards", "0 0 0 * * ? 2026-2030"});
}

TEST(weekday_0_is_taken_as_a_sign_of_unix_numbering) {
    ASSERT_MISTAKES({"0 0 0 ? * 0", "1 (Sunday) to 7 (Saturday)", "0 0 0 ? * SUN"},
                    {"0 0 0 ? * 6,0", "character 13", "0 0 0 ? * SAT,SUN"},
                    {"0 0 0 ? * 5-0", "outside", "0 0 0 ? * FRI-SUN"},
                    {"0 0 0 ? * 0#1", "outside", "0 0 0 ? * SUN#1"});
}

TEST(a_malformed_list_is_refused) {
    ASSERT_MISTAKES({"0 1,,2, * * * ?", "character 5: the list has an empty item", "0 1,2 * * * ?"},
                    {"0 , * * * ?", "empty item", NULL},
                    {"0 0 9, 18 * * ?", "followed by a blank", "0 0 9,18 * * ?"},
                    {"0 0 0 1,? * ?", "cannot be in a list", "0 0 0 1 * ?"},
                    {"0 0 0 ? * 2,6#3", "a job for each day", "0 0 0 ? * 6#3"},
                    {"0 0 0 ? * 2,6L", "a job for each day", "0 0 0 ? * 6L"},
                    {"0 0 0 ? * 2,L", "means Saturday", "0 0 0 ? * 2,7"});
}

TEST(a_special_letter_in_the_wrong_place_is_refused) {
    ASSERT_MISTAKES({"0 0 0 1-3W * ?", "after a range", "0 0 0 1W,2W,3W * ?"},
                    {"0 0 0 ? * 2-6L", "after a range", "0 0 0 LW * ?"},
                    {"0 0 0 ? * 2-6#1", "after a range", "0 0 0 1W * ?"},
                    {"0 0 0 ? * 3-4#2", "The nearest", "0 0 0 ? * 3#2"},
                    {"0 0 0 ? * L-2", "belongs in the day of month", "0 0 0 L-2 * ?"},
                    {"0 0 0 ? * LW", "belongs in the day of month", "0 0 0 LW * ?"},
                    {"0 0 0 1 L ?", "month field", "0 0 0 1 12 ?"},
                    {"0 L 0 * * ?", "minute field", "0 59 0 * * ?"},
                    {"5W 0 0 * * ?", "only the day of month field", NULL},
                    {"0 0 0 2#1 * ?", "only the day of week field", NULL},
                    {"0 0 0 1 ? ?", "month field", "0 0 0 1 * ?"});
}

TEST(exactly_one_day_field_is_a_question_mark) {
    ASSERT_MISTAKES({"0 0 2 * * *", "characters 7 and 11: one of the two", "0 0 2 * * ?"},
                    {"0 0 4 * * 7", "at 04:00 on Saturday", "0 0 4 ? * 7"},
                    {"0 0 4 ? * ?", "only one", "0 0 4 * * ?"},
                    {"0 0 8 1-25 * 2-6", "cannot be combined; keep one", NULL});
}

TEST(the_syntax_of_other_schedulers_is_translated) {
    ASSERT_MISTAKES({"30 2 * * 1", "five fields is Unix cron", "0 30 2 ? * MON"},
                    {"*/5 * * * *", "Unix cron", "0 */5 * * * ?"},
                    {"0 9 * * 1-5/2,7", "Unix cron", "0 0 9 ? * 2-6/2,SUN"},
                    {"0 9 1 * 0-7", "Unix cron", "0 0 9 1 * ?"},
                    {"*/90 * * * *", "Unix cron", NULL}, {"@daily", "not supported", "0 0 0 * * ?"},
                    {"@reboot", "not supported", NULL},
                    {"TZ=UTC 0 0 8 * * ?", "a setting of the job", "0 0 8 * * ?"},
                    {"\"0 0 8 * * ?\"", "quotes", "0 0 8 * * ?"});
}

TEST(the_number_of_fields_is_checked) {
    ASSERT_MISTAKES({"", "not 0: second, minute", NULL}, {"0 0 0 *", "not 4", NULL},
                    {"0 0 0 * * ? 2030 * x", "not 9", "0 0 0 * * ? 2030"});
}

TEST(the_length_is_bounded) {
    FREED char *longest = mem_format("%0*d 0 0 * * ?", CRON_LENGTH_LIMIT - 10, 0);
    FREED char *too_long = mem_format("0%s", longest);
    cron_free(parsed(longest));
    assert_refused(cron_parse(too_long, &err), "at most 512 bytes");
}

static char *damaged_expression(struct random *random) {
    static const char *const sound[] = {
        "0 0/10 9-17 ? * MON-FRI",
        "5,35 * * L-2W,15 1/3 ?",
        "0 30 2 ? JAN-MAR 6#3 2030-2040/2",
        "*/15 0 0 1W * ? *",
        "30 2 * * 1",
    };
    static const char *const pieces[] = {
        "",  " ", ",", "-",  "/",  "*",   "?",   "L",  "W",  "#",    "0",  "9",
        ":", ";", "@", "60", "99", "SUN", "DAY", "，", "\t", "\xE4", "%s", "99999999999",
    };
    char *text = mem_strdup(PICK(random, sound));
    for (int64_t left = random_between(random, 1, 3); left > 0; left--) {
        FREED char *old = text;
        int at = (int)random_between(random, 0, (int64_t)strlen(old));
        bool replaces = old[at] && random_between(random, 0, 1);
        text = mem_format("%.*s%s%s", at, old, PICK(random, pieces), old + at + replaces);
    }
    return text;
}

static bool offers_a_correction(const char *expression) {
    tide_error err = {0};
    SCOPED(cron) *cron = cron_parse(expression, &err);
    json_auto_t *warnings = cron_warnings(expression, zone_utc(), 0);
    if (cron)
        return false;
    assert_int_equal(json_array_size(warnings), 0);
    const char *offer = strstr(err.text, "Did you mean `");
    if (!offer && !(offer = strstr(err.text, "The nearest expression is `")))
        return false;
    offer = strchr(offer, '`') + 1;
    FREED char *correction = mem_strndup(offer, strcspn(offer, "`"));
    cron_free(parsed(correction));
    return true;
}

TEST(every_correction_offered_for_a_damaged_expression_parses) {
    struct random random = {7};
    int offered = 0;
    for (int i = 0; i < 20000; i++) {
        FREED char *expression = damaged_expression(&random);
        offered += offers_a_correction(expression);
    }
    assert_true(offered > 2000);
}
