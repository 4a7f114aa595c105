#include <string.h>

#include "test/unit/cron/support.h"

/* `expected` lists dates or local times. Where it ends in "none", so must the schedule. */
static void assert_fires(const char *expression, const char *after, const char *expected) {
    SCOPED(cron) *cron = parsed(expression);
    FREED char *list = mem_strdup(expected);
    int64_t ms = instant_ms(after);
    for (char *rest = list, *wanted; (wanted = strsep(&rest, " "));) {
        ms = cron_next(cron, zone_utc(), ms);
        struct time_text fire =
            ms == NEVER_MS ? (struct time_text){"none"} : time_iso(ms, zone_utc());
        if (!strstr(fire.text, wanted))
            fail_msg("%s fires at %s, not %s", expression, fire.text, wanted);
    }
}

TEST(blanks_letter_case_and_leading_zeros_do_not_matter) {
    assert_fires(" 00\t005  09 ? jan Mon \n", "2026-01-01", "2026-01-05T09:05:00 2026-01-12");
    assert_fires("0 0 0 lw * ?", "2026-01-01", "2026-01-30");
}

TEST(a_list_is_the_union_of_its_items) {
    assert_fires("50/5,1-3,2,10-20/10 * * * * ?", "2026-01-01",
                 ":01+ :02+ :03+ :10+ :20+ :50+ :55+");
    assert_fires("0 0 0 1,L,15W * ?", "2026-02-02", "02-16 02-28 03-01 03-16 03-31");
}

TEST(a_step_starts_afresh_in_each_cycle_from_the_fields_minimum) {
    assert_fires("0 /40 * * * ?", "2026-01-01", "T00:40 T01:00 T01:40");
    assert_fires("0 0 0 */15 * ?", "2026-01-02", "01-16 01-31 02-01 02-16 03-01");
    assert_fires("0 0 0 1 1 ? */4", "2025-01-01", "2026- 2030-");
    assert_fires("0 0 0 1 1 ? 2030/99999999999", "2025-01-01", "2030- none");
}

TEST(a_backward_range_wraps_and_its_step_counts_across_the_seam) {
    assert_fires("0 0 22-2/2 * * ?", "2026-01-01 12:00", "01T22 02T00 02T02 02T22");
    assert_fires("0 0 0 1 11-2/2 ?", "2026-06-01", "2026-11 2027-01 2027-11");
    assert_fires("0 0 0 ? * 6-2/2", "2026-01-01", "01-02 01-04 01-09");
    assert_fires("0 0 0 28-3/2 * ?", "2026-02-10", "02-28 03-01 03-03 03-28 03-30 04-01");
    assert_fires("0 0 0 ? * SAT-MON", "2026-01-01", "01-03 01-04 01-05 01-10");
}

TEST(days_may_count_back_from_the_end_of_the_month) {
    assert_fires("0 0 0 L * ?", "2028-01-01", "01-31 02-29 03-31 04-30");
    assert_fires("0 0 0 L-2 * ?", "2026-02-01", "02-26 03-29 04-28");
    assert_fires("0 0 0 LW * ?", "2026-01-01", "01-30 02-27 03-31 04-30 05-29");
    assert_fires("0 0 0 L-2W * ?", "2026-03-01", "03-30 04-28");
}

TEST(the_nearest_weekday_stays_in_its_month) {
    assert_fires("0 0 0 1W * ?", "2026-07-02", "08-03 09-01 10-01 11-02");
    assert_fires("0 0 0 31W * ?", "2026-05-01", "05-29 07-31");
    assert_fires("0 0 0 2W,15 * ?", "2026-08-01", "08-03 08-15 09-02");
}

TEST(a_weekday_may_be_the_kth_or_last_of_the_month) {
    assert_fires("0 0 0 ? * MON#2", "2026-01-01", "01-12 02-09");
    assert_fires("0 0 0 ? * FRIL", "2026-01-01", "01-30 02-27");
    assert_fires("0 0 0 ? * 1L", "2026-05-01", "05-31 06-28");
    assert_fires("0 0 0 ? * L", "2026-01-01", "01-03 01-10");
}

TEST(a_month_that_lacks_the_day_is_passed_over) {
    assert_fires("0 0 0 31 * ?", "2026-02-01", "03-31 05-31");
    assert_fires("0 0 0 L-30 * ?", "2026-01-02", "03-01 05-01");
    assert_fires("0 0 0 ? * 2#5", "2026-01-01", "03-30 06-29");
    assert_fires("0 0 0 29 2 ?", "2096-03-01", "2104-02-29");
}

TEST(the_faults_of_one_quartz_version_or_another_are_not_copied) {
    assert_fires("0 0 0 31W * ?", "2027-04-01", "2027-05-31"); /* 30 April is a Friday. */
    assert_fires("0 0 0 L-29W * ?", "2026-01-10", "2026-03-02");
    assert_fires("0 0 0 L * ?", "2026-04-01", "04-30");
    assert_fires("0 0 0 1,15W * ?", "2026-02-02", "02-16 03-01");
    assert_fires("0 0 9,18 15W * ?", "2025-06-16 08:00", "06-16T09 06-16T18 07-15T09");
    assert_fires("0 0 9,18 LW * ?", "2025-07-10 12:00", "07-31T09 07-31T18");
}

TEST(the_next_fire_is_a_whole_second_strictly_later) {
    assert_fires("* * * * * ?", "2026-12-31 23:59:58.000", "23:59:59 2027-01-01T00:00:00");
    assert_fires("* * * * * ?", "2026-12-31 23:59:58.999", "23:59:59");
}

TEST(the_search_is_bounded_from_any_instant) {
    assert_fires("0 0 0 30 2 ?", "1970-01-01", "none");
    assert_fires("0 0 0 1 1 ? 2020", "2026-01-01", "none");
    assert_fires("* * * * * ?", "2199-12-31 23:59:58", "2199-12-31T23:59:59 none");
    SCOPED(cron) *cron = parsed("* * * * * ?");
    const struct zone *zone = zone_named("Asia/Shanghai");
    assert_int_equal(cron_next(cron, zone, INT64_MIN), -8 * HOUR_MS);
    assert_int_equal(cron_next(cron, zone, NEVER_MS), NEVER_MS);
    int64_t last_ms = 0;
    assert_int_equal(cron_count(cron, zone, INT64_MIN, NEVER_MS, &last_ms),
                     instant_ms("2200-01-01") / 1000 - 6 * 3600); /* Six years of summer time. */
    assert_int_equal(last_ms, instant_ms("2199-12-31 23:59:59+08:00"));
}

static void assert_fires_in(const char *name, const char *expression, const char *after,
                            const char *expected) {
    SCOPED(cron) *cron = parsed(expression);
    FREED char *fires = fires_text(cron, zone_named(name), instant_ms(after), 2);
    assert_string_equal(fires, expected);
}

TEST(a_skipped_local_time_does_not_fire) {
    assert_fires_in("America/New_York", "0 30 2 * * ?", "2026-03-07",
                    "2026-03-07T02:30:00-05:00 2026-03-09T02:30:00-04:00");
    assert_fires_in("America/Santiago", "0 0 0 * * ?", "2026-09-05",
                    "2026-09-05T00:00:00-04:00 2026-09-07T00:00:00-03:00");
    assert_fires_in("Australia/Lord_Howe", "0 15,45 2 * * ?", "2026-10-03",
                    "2026-10-04T02:45:00+11:00 2026-10-05T02:15:00+11:00");
    assert_fires_in("America/New_York", "* * 2 ? 3 SUN#2", "2026-01-01", "none");
}

TEST(a_repeated_local_time_fires_once_on_its_second_pass) {
    assert_fires_in("America/New_York", "0 30 1 * * ?", "2026-11-01",
                    "2026-11-01T01:30:00-05:00 2026-11-02T01:30:00-05:00");
    assert_fires_in("Europe/Berlin", "0 * * * * ?", "2026-10-25 01:58+02:00",
                    "2026-10-25T01:59:00+02:00 2026-10-25T02:00:00+01:00");
}

TEST(asked_during_the_first_pass_the_answer_is_as_in_the_second) {
    assert_fires_in("America/New_York", "0 30 1 * * ?", "2026-11-01 01:45-04:00",
                    "2026-11-02T01:30:00-05:00 2026-11-03T01:30:00-05:00");
}

TEST(an_empty_stretch_counts_nothing_and_leaves_the_last_fire_alone) {
    SCOPED(cron) *cron = parsed("0 0 0 * * ?");
    int64_t last_ms = 7;
    assert_int_equal(cron_count(cron, zone_utc(), DAY_MS, 2 * DAY_MS - 1, &last_ms), 0);
    assert_int_equal(cron_count(cron, zone_utc(), 9 * DAY_MS, DAY_MS, &last_ms), 0);
    assert_int_equal(last_ms, 7);
}
