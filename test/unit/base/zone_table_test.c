#include "base/zone_table.h"

#include <string.h>
#include <time.h>

#include "base/buf.h"
#include "base/random.h"
#include "test/unit/support/test.h"

enum { LISTED_CHANGE_SECONDS = 1000 };
#define YEAR_SECONDS (INT64_C(366) * 86400)

static void add_number(struct buf *file, int size, int64_t value) {
    while (size--)
        buf_add_char(file, (char)((uint64_t)value >> 8 * size));
}

/* Goes from an offset of 60 seconds to one of 120, if `change_count` is 1. */
static void add_block(struct buf *file, char version, int time_size, int change_count) {
    const char start[20] = {'T', 'Z', 'i', 'f', version};
    const int counts[] = {0, 0, 0, change_count, 2, 1};
    buf_add(file, start, sizeof start);
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        add_number(file, 4, counts[i]);
    add_number(file, time_size * change_count, LISTED_CHANGE_SECONDS);
    add_number(file, change_count, 1);
    add_number(file, 6, 60 << 16);
    add_number(file, 6, 120 << 16);
    buf_add_char(file, '\0');
}

static struct buf slim_file(char version, int change_count, const char *rule) {
    struct buf file = {0};
    add_block(&file, version, 4, 0);
    add_block(&file, version, 8, change_count);
    buf_printf(&file, "\n%s\n", rule);
    return file;
}

static int offset_at(const struct zone_table *table, int64_t seconds) {
    return zone_table_span_at(table, seconds).offset_seconds;
}

/* From a copy of the exact size, so that a sanitizer sees any read past the end. */
static bool parses(const char *bytes, size_t length, tide_error *err) {
    FREED char *copy = mem_alloc(MAX(length, 1));
    memcpy(copy, bytes, length);
    SCOPED(zone_table) table = {0};
    if (!zone_table_parse(copy, length, &table, err))
        return false;
    const int64_t instants[] = {INT64_MIN, -1, 60 * YEAR_SECONDS, 999 * YEAR_SECONDS,
                                INT64_MAX - 1};
    for (size_t i = 0; i < COUNT_OF(instants); i++) {
        struct zone_span span = zone_table_span_at(&table, instants[i]);
        assert_true(span.start <= instants[i] && instants[i] < span.end);
    }
    return true;
}

TEST(every_version_of_the_format_is_read) {
    for (int version = '1'; version <= '4'; version++) {
        SCOPED(buf) file = {0};
        if (version == '1')
            add_block(&file, 0, 4, 1);
        else
            file = slim_file((char)version, 1, "");
        SCOPED(zone_table) table = {0};
        assert_succeeds(zone_table_parse(file.data, file.length, &table, &err));
        assert_int_equal(offset_at(&table, LISTED_CHANGE_SECONDS - 1), 60);
        assert_int_equal(offset_at(&table, LISTED_CHANGE_SECONDS), 120);
        assert_int_equal(zone_table_span_at(&table, LISTED_CHANGE_SECONDS).end, INT64_MAX);
    }
}

static void assert_rule_as_in_libc(const char *rule, int change_count) {
    SCOPED(buf) file = slim_file('3', change_count, rule);
    SCOPED(zone_table) table = {0};
    assert_succeeds(zone_table_parse(file.data, file.length, &table, &err));
    assert_int_equal(setenv("TZ", rule, 1), 0);
    tzset();
    for (time_t at = 2 * YEAR_SECONDS; at < 900 * YEAR_SECONDS;) {
        struct zone_span span = zone_table_span_at(&table, at);
        time_t last = MIN(span.end - 1, at + YEAR_SECONDS);
        struct tm local;
        assert_int_equal(localtime_r(&at, &local)->tm_gmtoff, span.offset_seconds);
        assert_int_equal(localtime_r(&last, &local)->tm_gmtoff, span.offset_seconds);
        at = last + 1;
    }
    assert_int_equal(unsetenv("TZ"), 0);
}

TEST(the_rule_for_later_years_agrees_with_libc) {
    static const char *const rules[] = {
        "EST5EDT,M3.2.0,M11.1.0",
        "IST-1GMT0,M10.5.0,M3.5.0/1", /* Winter is the daylight time. */
        "<-02>2<-01>,M3.5.0/-1,M10.5.0/0",
        "EET-2EEST,M3.4.4/50,M10.4.4/167",
        "<+1030>-10:30<+11>-11,M10.1.0,M4.1.0/2:45:30",
        "AAA3BBB,J60/0,J300",
        "AAA3BBB,59/24,300",
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        assert_rule_as_in_libc(rules[i], 0);
        assert_rule_as_in_libc(rules[i], 1);
    }
    assert_rule_as_in_libc("<+0545>-5:45", 0);
}

TEST(daylight_time_all_year_never_changes) {
    SCOPED(buf) file = slim_file('3', 1, "EST5EDT,0/0,J365/25");
    SCOPED(zone_table) table = {0};
    assert_succeeds(zone_table_parse(file.data, file.length, &table, &err));
    struct zone_span span = zone_table_span_at(&table, YEAR_SECONDS);
    assert_int_equal(span.offset_seconds, -4 * 3600);
    assert_int_equal(span.end, INT64_MAX);
}

TEST(a_malformed_rule_is_refused) {
    static const char *const rules[] = {
        "EST",
        "5",
        "<EST5",
        "EST25",
        "EST5EDT",
        "EST5EDT,M3.2.0",
        "EST5EDT,M13.2.0,M11.1.0",
        "EST5EDT,J0,J9",
        "EST5EDT,1/168,9",
        "EST5EDT,1,9x",
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        SCOPED(buf) file = slim_file('2', 1, rules[i]);
        assert_refused(parses(file.data, file.length, &err), "malformed");
    }
}

TEST(a_file_that_counts_leap_seconds_is_refused) {
    const size_t leap_count_end = 31;
    SCOPED(buf) file = {0};
    add_block(&file, 0, 4, 0);
    file.data[leap_count_end] = 1;
    add_number(&file, 8, 1);
    assert_refused(parses(file.data, file.length, &err), "leap seconds");
}

TEST(a_file_cut_anywhere_is_refused) {
    SCOPED(buf) file = slim_file('2', 1, "EST5EDT,M3.2.0,M11.1.0");
    tide_error err = {0};
    assert_true(parses(file.data, file.length, &err));
    for (size_t length = 0; length < file.length; length++)
        assert_false(parses(file.data, length, &err));
}

TEST(a_damaged_file_is_refused_or_gives_spans_that_hold_their_instant) {
    struct random random = {8};
    int accepted = 0;
    for (int i = 0; i < 4000; i++) {
        SCOPED(buf) file = slim_file('2', 1, "EST5EDT,M3.2.0/-12,J365/100");
        for (int damage = 0; damage < 2; damage++)
            file.data[random_between(&random, 0, (int64_t)file.length - 1)] =
                (char)(i % 2 ? random_between(&random, '0', '9') : random_between(&random, 0, 255));
        tide_error err;
        accepted += parses(file.data, file.length, &err);
    }
    assert_in_range(accepted, 200, 3800);
}
