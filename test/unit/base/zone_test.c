#include "base/zone.h"

#include <pthread.h>
#include <string.h>
#include <time.h>

#include "base/calendar.h"
#include "base/mem.h"
#include "base/random.h"
#include "test/unit/support/test.h"

static int64_t seconds_of(const char *stamp) {
    int64_t ms = 0;
    assert_true(stamp_parse(stamp, &ms));
    return ms / 1000;
}

static void assert_offset_as_in_libc(const struct zone *zone, time_t seconds) {
    struct tm local;
    assert_non_null(localtime_r(&seconds, &local));
    if (zone_offset_seconds(zone, seconds) != local.tm_gmtoff)
        fail_msg("%s at %s", zone_name(zone), stamp_seconds(seconds * 1000).text);
    struct zone_instants instants = zone_resolve(zone, seconds + local.tm_gmtoff);
    assert_false(instants.skipped);
    assert_true(instants.first == seconds || instants.last == seconds);
}

static void assert_zone_as_in_libc(const char *name, struct random *random) {
    const struct zone *zone = NULL;
    assert_succeeds(zone = zone_get(name, &err));
    assert_int_equal(setenv("TZ", name, 1), 0);
    tzset();
    int64_t first = seconds_of("1850-01-01 00:00:00");
    int64_t last = seconds_of("2500-01-01 00:00:00");
    for (int64_t at = zone_span_at(zone, first).end; at < last; at = zone_span_at(zone, at).end) {
        assert_int_equal(zone_span_at(zone, at).start, at);
        assert_int_not_equal(zone_offset_seconds(zone, at - 1), zone_offset_seconds(zone, at));
        assert_offset_as_in_libc(zone, at - 1);
        assert_offset_as_in_libc(zone, at);
    }
    for (int i = 0; i < 200; i++)
        assert_offset_as_in_libc(zone, random_between(random, first, i % 4 ? last / 6 : last * 14));
    assert_int_equal(unsetenv("TZ"), 0);
}

TEST(every_zone_of_the_system_agrees_with_libc_at_each_change_and_between) {
    FILE *list = fopen("/usr/share/zoneinfo/zone1970.tab", "r");
    assert_non_null(list);
    struct random random = {4};
    int count = 0;
    for (char line[512], name[64]; fgets(line, sizeof line, list);)
        if (line[0] != '#' && sscanf(line, "%*s %*s %63s", name) == 1) {
            assert_zone_as_in_libc(name, &random);
            count++;
        }
    assert_int_equal(fclose(list), 0);
    assert_true(count > 300);
}

TEST(a_local_time_is_skipped_repeated_or_plain) {
    static const struct {
        const char *zone, *local, *first, *last;
        bool skipped;
    } cases[] = {
        {"Europe/Berlin", "2026-03-29 01:59:59", "2026-03-29 00:59:59", "2026-03-29 00:59:59",
         false},
        {"Europe/Berlin", "2026-03-29 02:00:00", "2026-03-29 01:00:00", "2026-03-29 01:00:00",
         true},
        {"Europe/Berlin", "2026-03-29 02:59:59", "2026-03-29 01:00:00", "2026-03-29 01:00:00",
         true},
        {"Europe/Berlin", "2026-10-25 02:00:00", "2026-10-25 00:00:00", "2026-10-25 01:00:00",
         false},
        {"Europe/Berlin", "2026-10-25 03:00:00", "2026-10-25 02:00:00", "2026-10-25 02:00:00",
         false},
        {"Pacific/Apia", "2011-12-30 12:00:00", "2011-12-30 10:00:00", "2011-12-30 10:00:00", true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct zone *zone = NULL;
        assert_succeeds(zone = zone_get(cases[i].zone, &err));
        struct zone_instants instants = zone_resolve(zone, seconds_of(cases[i].local));
        assert_int_equal(instants.first, seconds_of(cases[i].first));
        assert_int_equal(instants.last, seconds_of(cases[i].last));
        assert_int_equal(instants.skipped, cases[i].skipped);
    }
}

TEST(an_unknown_name_is_answered_with_the_likely_one) {
    static const char *const cases[][2] = {
        {"asia/shanghai", "Asia/Shanghai"},
        {"Asia/Beijing", "Asia/Shanghai"},
        {"CST", "Asia/Shanghai"},
        {"GMT+8", "Asia/Shanghai"},
        {"Asia/Tokyo ", "Asia/Tokyo"},
        {"America/New York", "America/New_York"},
        {"berlin", "Europe/Berlin"},
        {"Europe/Londn", "Europe/London"},
        {"utc", "UTC"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        FREED char *words = mem_format("\"%s\": did you mean \"%s\"?", cases[i][0], cases[i][1]);
        assert_refused(zone_get(cases[i][0], &err), words);
    }
    assert_refused(zone_get("GMT+5", &err), "write an IANA name");
    assert_refused(zone_get("PST", &err), "write an IANA name");
}

TEST(a_name_is_never_a_path) {
    static const char *const names[] = {
        "",          "Asia",        "Asia/",           "Asia//Tokyo",
        "./UTC",     "Asia/../UTC", "../zoneinfo/UTC", "/usr/share/zoneinfo/UTC",
        "localtime", "right/UTC",   "zone.tab",
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_refused(zone_get(names[i], &err), "unknown time zone");
}

TEST(without_zone_files_utc_works_and_other_names_ask_for_tzdata) {
    tide_error err = {0};
    assert_int_equal(setenv("TZDIR", test_scratch_path("no-zones"), 1), 0);
    const struct zone *utc = zone_get("UTC", &err);
    const struct zone *other = zone_get("Etc/GMT-3", &err);
    assert_int_equal(unsetenv("TZDIR"), 0);
    assert_ptr_equal(utc, zone_utc());
    assert_int_equal(zone_offset_seconds(utc, 0), 0);
    assert_null(other);
    assert_contains(err.text, "install tzdata");
}

TEST(a_damaged_zone_file_is_named) {
    FILE *file = fopen(test_scratch_path("Damaged"), "w");
    assert_non_null(file);
    assert_int_equal(fclose(file), 0);
    tide_error err = {0};
    assert_int_equal(setenv("TZDIR", test_scratch_path("."), 1), 0);
    const struct zone *zone = zone_get("Damaged", &err);
    assert_int_equal(unsetenv("TZDIR"), 0);
    assert_null(zone);
    assert_contains(err.text, "Damaged: a TZif header is missing");
}

static void *get_zone(void *name) {
    tide_error err;
    return (void *)zone_get(name, &err);
}

TEST(threads_that_ask_for_a_new_zone_at_once_share_one_copy) {
    pthread_t threads[8];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, get_zone, "Etc/GMT-4"), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        void *zone = NULL;
        assert_int_equal(pthread_join(threads[i], &zone), 0);
        assert_non_null(zone);
        assert_ptr_equal(zone, get_zone("Etc/GMT-4"));
    }
}
