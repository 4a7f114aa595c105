#include "base/calendar.h"

#include <time.h>

#include "base/mem.h"
#include "base/random.h"
#include "test/unit/support/test.h"

#define YEAR_1_SECONDS INT64_C(-62135596800)
#define YEAR_10000_SECONDS INT64_C(253402300800)

static void assert_agrees_with_libc(time_t seconds) {
    struct tm expected;
    assert_non_null(gmtime_r(&seconds, &expected));
    struct civil wanted = {expected.tm_year + 1900, expected.tm_mon + 1, expected.tm_mday,
                           expected.tm_hour,        expected.tm_min,     expected.tm_sec};
    struct civil civil = civil_from_seconds(seconds);
    assert_memory_equal(&civil, &wanted, sizeof civil);
    assert_true(civil_is_valid(civil));
    assert_int_equal(civil_to_seconds(civil), timegm(&expected));
    assert_int_equal(calendar_weekday(floor_div(seconds, 86400)), expected.tm_wday);
}

TEST(every_midnight_of_four_centuries_agrees_with_libc) {
    for (int64_t day = -36525; day < 3 * 36525; day++) {
        assert_agrees_with_libc(day * 86400);
        assert_agrees_with_libc(day * 86400 - 1);
    }
}

TEST(any_second_of_the_years_1_to_9999_agrees_with_libc) {
    struct random random = {1};
    assert_agrees_with_libc(YEAR_1_SECONDS);
    assert_agrees_with_libc(YEAR_10000_SECONDS - 1);
    for (int i = 0; i < 100000; i++)
        assert_agrees_with_libc(random_between(&random, YEAR_1_SECONDS, YEAR_10000_SECONDS - 1));
}

TEST(month_lengths_agree_with_libc) {
    for (int year = 1600; year <= 2400; year++)
        for (int month = 1; month <= 12; month++) {
            struct tm day_before_next = {.tm_year = year - 1900, .tm_mon = month, .tm_mday = 0};
            assert_int_not_equal(timegm(&day_before_next), -1);
            assert_int_equal(calendar_days_in_month(year, month), day_before_next.tm_mday);
        }
}

TEST(a_stamp_reads_back_as_the_instant_that_it_was_made_from) {
    struct random random = {2};
    assert_string_equal(stamp_millis(-1).text, "1969-12-31 23:59:59.999");
    assert_string_equal(stamp_seconds(1999).text, "1970-01-01 00:00:01");
    for (int i = 0; i < 10000; i++) {
        int64_t ms = random_between(&random, YEAR_1_SECONDS * 1000, YEAR_10000_SECONDS * 1000 - 1);
        int64_t read_ms = 0;
        assert_true(stamp_parse(stamp_millis(ms).text, &read_ms));
        assert_int_equal(read_ms, ms);
    }
}

TEST(a_malformed_or_impossible_stamp_is_refused) {
    static const char *const stamps[] = {
        "",
        "2026-10-18",
        "2026-10-18T00:00:00",
        "2026-02-29 00:00:00",
        "2026-13-01 00:00:00",
        "0000-01-01 00:00:00",
        "2026-10-18 24:00:00",
        "2026-10-18 00:00:00.",
        "2026-10-18 00:00:00Z",
    };
    int64_t ms = 0;
    for (size_t i = 0; i < COUNT_OF(stamps); i++)
        assert_false(stamp_parse(stamps[i], &ms));
}
