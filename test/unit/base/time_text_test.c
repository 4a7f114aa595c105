#include "base/time_text.h"

#include "base/mem.h"
#include "base/random.h"
#include "test/unit/support/test.h"

static const struct zone *zone_named(const char *name) {
    const struct zone *zone = NULL;
    assert_succeeds(zone = zone_get(name, &err));
    return zone;
}

static void assert_reads_as(const char *text, const char *name, const char *expected) {
    int64_t ms = 0;
    assert_succeeds(time_parse(text, zone_named(name), &ms, &err));
    assert_string_equal(time_iso_millis(ms, zone_named(name)).text, expected);
}

TEST(the_ways_people_type_one_time_all_read_the_same) {
    static const char *const texts[] = {
        "2026-10-08 09:30:00",
        "2026/10/8 9:30",
        "2026.10.08 9:30:0",
        "2026-10-08T09:30",
        "2026-10-08  \t09:30",
        "2026年10月8日 9:30",
        "2026年10月8日9时30分",
        "2026年10月8号 9点30",
        "2026年10月08日 9时30分00秒",
        "2026-10-08T01:30:00Z",
        "2026-10-08t01:30:00z",
        "2026-10-08T09:30:00+08:00",
        "2026-10-08 09:30:00 +0800",
        "2026-10-08T10:30+09",
        "2026-10-07T22:00:00-03:30",
        "20261008T013000Z",
        "2026-10-08 09:30:00.000000",
        " \t2026-10-08 09:30\r\n",
        "\uFEFF2026-10-08 09:30\u3000",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_reads_as(texts[i], "Asia/Shanghai", "2026-10-08T09:30:00.000+08:00");
}

TEST(parts_left_out_are_zero_and_24_00_ends_the_day) {
    static const char *const texts[] = {
        "2027-01-01",
        "2027/1/1",
        "2027年1月1日",
        "20270101",
        "2027年1月1日0点",
        "2026-12-31 24:00",
        "2026-12-31T24:00:00+08:00",
        "2026年12月31日24时",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_reads_as(texts[i], "Asia/Shanghai", "2027-01-01T00:00:00.000+08:00");
}

TEST(a_fraction_is_cut_to_milliseconds) {
    assert_reads_as("2026-10-18 00:00:00.5", "UTC", "2026-10-18T00:00:00.500+00:00");
    assert_reads_as("2026-10-18 23:59:59,999999999", "UTC", "2026-10-18T23:59:59.999+00:00");
}

TEST(a_repeated_time_is_its_first_pass_unless_an_offset_says_otherwise) {
    assert_reads_as("2026-11-01 01:30", "America/New_York", "2026-11-01T01:30:00.000-04:00");
    assert_reads_as("2026-11-01 01:30-05:00", "America/New_York", "2026-11-01T01:30:00.000-05:00");
}

TEST(a_day_without_a_midnight_still_begins) {
    assert_reads_as("2026-09-06", "America/Santiago", "2026-09-06T01:00:00.000-03:00");
    assert_reads_as("2026-09-05 24:00", "America/Santiago", "2026-09-06T01:00:00.000-03:00");
}

TEST(a_bad_time_is_refused_with_the_cause_and_the_output_is_untouched) {
    static const char *const cases[][2] = {
        {"", "write it as 2026-10-18 09:30:00"},
        {"tomorrow", "\"tomorrow\" is not a valid time: write it as"},
        {"01/02/2026", "ambiguous"},
        {"26-10-18", "ambiguous"},
        {"1792281600", "write it as"},
        {"2026-10", "write it as"},
        {"2026-10/18", "write it as"},
        {"2026-10-189:30", "write it as"},
        {"2026-10-18 9", "write it as"},
        {"2026-10-18 930", "write it as"},
        {"2026-10-18 9:30:", "write it as"},
        {"2026-10-18 9:30 PM", "write it as"},
        {"2026-10-18 9:30:00.", "write it as"},
        {"2026-10-18 9:30+25:00", "write it as"},
        {"2026-10-18 9:30+08:60", "write it as"},
        {"2026-10-18T09:30:00 08:00", "write it as"},
        {"2026-02-29", "2026-02 has the days 1 to 28"},
        {"2026-18-10", "no month 2026-18"},
        {"0000-00-00 00:00:00", "no month 0000-00"},
        {"2026-10-18 24:00:01", "23:59:59"},
        {"2026-10-18 9:60", "23:59:59"},
        {"2026-10-18 9：30", "character 13 is a full-width `：` (U+FF1A); write it as"},
        {"２026-10-18", "character 1 is a full-width `２`"},
        {"2026-10-18\u00A09:30", "character 11 is a no-break space"},
        {"2026-03-08 02:30", "America/New_York skip it, going on at 2026-03-08 03:00:00"},
    };
    int64_t ms = 7;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(time_parse(cases[i][0], zone_named("America/New_York"), &ms, &err),
                       cases[i][1]);
    assert_int_equal(ms, 7);
}

TEST(an_instant_is_written_on_the_clock_of_its_zone) {
    assert_string_equal(time_iso(0, zone_named("Asia/Kolkata")).text, "1970-01-01T05:30:00+05:30");
    assert_string_equal(time_iso(-1, zone_named("Africa/Monrovia")).text,
                        "1969-12-31T23:15:29-00:44:30");
    assert_string_equal(time_local(999, zone_named("Asia/Shanghai")).text, "1970-01-01 08:00:00");
}

TEST(what_is_written_reads_back_in_any_other_zone) {
    struct random random = {3};
    for (int i = 0; i < 5000; i++) {
        int64_t ms = random_between(&random, INT64_C(-4000000000000), INT64_C(8000000000000));
        int64_t read_ms = 0;
        struct time_text iso = time_iso_millis(ms, zone_named("America/St_Johns"));
        assert_succeeds(time_parse(iso.text, zone_named("Asia/Tokyo"), &read_ms, &err));
        assert_int_equal(read_ms, ms);
    }
}
