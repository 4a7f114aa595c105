#include "test/unit/cron/support.h"

/* There is one warning, containing `words`, or none if that is NULL. */
static void assert_warning_in(const char *name, const char *expression, const char *words) {
    cron_free(parsed(expression));
    json_auto_t *warnings = cron_warnings(expression, zone_named(name), instant_ms("2026-01-01"));
    const char *first = json_string_value(json_array_get(warnings, 0));
    if (json_array_size(warnings) != (words ? 1 : 0))
        fail_msg("%s has %zu warnings: %s", expression, json_array_size(warnings),
                 first ? first : "");
    if (words)
        assert_contains(first, words);
}

static void assert_warning(const char *expression, const char *words) {
    assert_warning_in("Asia/Shanghai", expression, words);
}

TEST(a_long_name_is_accepted_with_a_warning) {
    assert_warning("0 0 0 ? * MONDAY", "write `MON` for `MONDAY`");
    assert_warning("0 0 0 1 JAN,july ?", "write `JUL` for `july`");
    assert_warning("0 0 0 ? * MON-FRIDAY", "write `MON-FRI`");
    assert_warning("0 0 0 ? JUL MON-FRI", NULL);
}

TEST(an_uneven_step_shows_its_gaps) {
    assert_warning("0 0/40 * * * ?", "fires at 0 and 40, with gaps of 40 and 20 minutes");
    assert_warning("*/7 * * * * ?", "0, 7, ..., 56, with gaps of 7 and 4 seconds");
    assert_warning("0 0 0-23/5 * * ?", "gaps of 5 and 4 hours");
    assert_warning("0 30/45 * * * ?", "fires at 30, with gaps of 60 minutes");
    assert_warning("0 5/10 * * * ?", NULL);
    assert_warning("0 0/40,20 * * * ?", NULL);
    assert_warning("0 0 8-18/5 * * ?", NULL);
}

TEST(weekdays_1_to_5_are_not_the_working_week) {
    assert_warning("0 0 9 ? * 1-5", "Sunday to Thursday. For working days, write `MON-FRI`");
    assert_warning("0 0 9 ? * 1,2,3,4,5", "Sunday to Thursday");
    assert_warning("0 0 9 ? * SUN-THU", NULL);
    assert_warning("0 0 9 ? * 2-6", NULL);
}

TEST(a_star_in_seconds_is_questioned_unless_every_second_is_plainly_meant) {
    assert_warning("* 0/5 * * * ?",
                   "60 times in each matching minute. Did you mean `0 0/5 * * * ?`?");
    assert_warning("* * 2 * * ?", "60 times");
    assert_warning("* * * * * ?", NULL);
}

TEST(a_nearest_weekday_that_some_months_lack_points_to_LW) {
    assert_warning("0 0 0 31W * ?", "no day 31. For the last weekday of every month, write `LW`");
    assert_warning("0 0 0 1,29W * ?", "no day 29");
    assert_warning("0 0 0 30W 3-12 ?", NULL);
    assert_warning("0 0 0 28W * ?", NULL);
}

TEST(an_expression_that_never_fires_says_why) {
    assert_warning("0 0 0 30 2 ?", "never fires: no such date");
    assert_warning("0 0 0 * * ? 2025", "never fires: its last time has passed");
    assert_warning_in("Europe/Berlin", "0 30 2 ? 3 SUNL 2100", "never fires: the clocks skip");
}

TEST(a_fire_lost_to_a_clock_change_is_dated) {
    assert_warning_in("America/New_York", "0 30 2 * * ?", "skip 2026-03-08 02:30:00");
    assert_warning_in("America/New_York", "0 30 2 10 3 ?", "skip 2030-03-10 02:30:00");
    assert_warning_in("America/Santiago", "0 0 0 * * ?", "skip 2026-09-06 00:00:00");
    assert_warning_in("America/New_York", "0 30 2 ? * MON-FRI", NULL);
    assert_warning("0 30 2 * * ?", NULL);
}

TEST(a_pause_at_a_clock_change_is_dated) {
    assert_warning_in("Europe/Berlin", "0 * * * * ?",
                      "pauses from 2026-10-25T02:00:00+02:00 until 2026-10-25T02:00:00+01:00");
    assert_warning_in("America/New_York", "0 30 * * * ?", "until 2026-11-01T01:30:00-05:00");
    assert_warning_in("America/New_York", "0 30 1 * * ?", NULL);
}

TEST(an_invalid_expression_has_an_empty_array_of_warnings) {
    json_auto_t *warnings = cron_warnings("* 0/40 * * * *", zone_utc(), 0);
    assert_true(json_is_array(warnings));
    assert_int_equal(json_array_size(warnings), 0);
}
