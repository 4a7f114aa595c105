#include "base/zone_table.h"

#include <string.h>

#include "base/calendar.h"

enum { HEADER_SIZE = 44, TYPE_SIZE = 6, CYCLE_YEARS = 400 };
#define CYCLE_SECONDS (INT64_C(146097) * 86400)

struct reader {
    const uint8_t *at;
    size_t left;
};

/* One header and its data, known to lie within the file. */
struct block {
    bool is_version_1;
    size_t time_size;
    uint64_t time_count, type_count, leap_count;
    const uint8_t *times, *type_indexes, *types;
};

static const uint8_t *take(struct reader *reader, uint64_t size) {
    if (size > reader->left)
        return NULL;
    reader->at += size;
    reader->left -= size;
    return reader->at - size;
}

/* Big-endian, of 4 or 8 bytes. */
static int64_t signed_at(const uint8_t *bytes, size_t size) {
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[i];
    return size == 4 ? (int32_t)value : (int64_t)value;
}

static uint64_t count_in(const uint8_t *header, int index) {
    return (uint32_t)signed_at(header + 20 + 4 * index, 4);
}

static bool read_block(struct reader *reader, size_t time_size, struct block *block,
                       tide_error *err) {
    enum { UT_FLAGS, STANDARD_FLAGS, LEAPS, TIMES, TYPES, NAME_BYTES };
    const uint8_t *header = take(reader, HEADER_SIZE);
    if (!header || memcmp(header, "TZif", 4) != 0)
        return tide_fail(err, TIDE_INVALID, "a TZif header is missing");
    *block = (struct block){
        .is_version_1 = header[4] == 0,
        .time_size = time_size,
        .time_count = count_in(header, TIMES),
        .type_count = count_in(header, TYPES),
        .leap_count = count_in(header, LEAPS),
    };
    uint64_t unused_size = count_in(header, NAME_BYTES) + block->leap_count * (time_size + 4) +
                           count_in(header, STANDARD_FLAGS) + count_in(header, UT_FLAGS);
    block->times = take(reader, block->time_count * time_size);
    block->type_indexes = take(reader, block->time_count);
    block->types = take(reader, block->type_count * TYPE_SIZE);
    if (!block->times || !block->type_indexes || !block->types || !take(reader, unused_size))
        return tide_fail(err, TIDE_INVALID, "the data is cut short");
    return true;
}

static bool read_type(const struct block *block, size_t index, int *offset_seconds,
                      tide_error *err) {
    if (index >= block->type_count)
        return tide_fail(err, TIDE_INVALID, "time type %zu is missing", index);
    int64_t offset = signed_at(block->types + index * TYPE_SIZE, 4);
    if (llabs(offset) >= ZONE_OFFSET_LIMIT_SECONDS)
        return tide_fail(err, TIDE_INVALID, "time type %zu is too far from UTC", index);
    *offset_seconds = (int)offset;
    return true;
}

static int offset_after(const struct zone_table *table, size_t change_count) {
    return change_count ? table->changes[change_count - 1].offset_seconds
                        : table->first_offset_seconds;
}

static void add_change(struct zone_table *table, struct zone_change change) {
    /* A rule says "daylight time all year" by ending it just as next year's begins. */
    while (table->count && table->changes[table->count - 1].at_seconds >= change.at_seconds)
        table->count--;
    if (change.offset_seconds != offset_after(table, table->count))
        table->changes[table->count++] = change;
}

static bool add_listed_changes(struct zone_table *table, const struct block *block,
                               int64_t *last_seconds, tide_error *err) {
    const int64_t latest = civil_to_seconds((struct civil){.year = 9999, .month = 1, .day = 1});
    for (size_t i = 0; i < block->time_count; i++) {
        struct zone_change change = {
            .at_seconds = signed_at(block->times + i * block->time_size, block->time_size)};
        if (change.at_seconds <= *last_seconds || change.at_seconds > latest)
            return tide_fail(err, TIDE_INVALID, "change %zu is out of order", i);
        if (!read_type(block, block->type_indexes[i], &change.offset_seconds, err))
            return false;
        add_change(table, change);
        *last_seconds = change.at_seconds;
    }
    return true;
}

static int64_t new_year_seconds(int year) {
    return civil_to_seconds((struct civil){.year = year, .month = 1, .day = 1});
}

/* A year's changes may stray into its neighbours, hence the spare years at both ends. */
static void add_yearly_changes(struct zone_table *table, const struct zone_rule *rule,
                               int64_t after_seconds) {
    int first_year = civil_from_seconds(MAX(after_seconds, new_year_seconds(1))).year - 1;
    int year_count = CYCLE_YEARS + 7;
    int64_t until_seconds = new_year_seconds(first_year + year_count - 1);
    table->changes =
        mem_resize(table->changes, table->count + 2 * (size_t)year_count, sizeof *table->changes);
    for (int year = first_year; year < first_year + year_count; year++) {
        struct zone_change changes[2];
        zone_rule_changes(rule, year, changes);
        for (size_t i = 0; i < COUNT_OF(changes); i++)
            if (changes[i].at_seconds > after_seconds && changes[i].at_seconds < until_seconds)
                add_change(table, changes[i]);
    }
    table->cycle_start_seconds = new_year_seconds(first_year + 4);
    table->repeats =
        table->count && table->changes[table->count - 1].at_seconds > table->cycle_start_seconds;
}

static bool add_footer(struct zone_table *table, struct reader *reader, int64_t after_seconds,
                       tide_error *err) {
    const uint8_t *opening = take(reader, 1);
    const uint8_t *closing = memchr(reader->at, '\n', reader->left);
    if (!opening || *opening != '\n' || !closing)
        return tide_fail(err, TIDE_INVALID, "the rule for later years is cut short");
    if (closing == reader->at)
        return true;
    FREED char *text = mem_strndup((const char *)reader->at, (size_t)(closing - reader->at));
    struct zone_rule rule;
    if (!zone_rule_parse(text, &rule))
        return tide_fail(err, TIDE_INVALID, "the rule for later years is malformed");
    if (rule.has_daylight)
        add_yearly_changes(table, &rule, after_seconds);
    else if (after_seconds == INT64_MIN)
        table->first_offset_seconds = rule.standard_seconds;
    return true;
}

bool zone_table_parse(const void *bytes, size_t length, struct zone_table *table, tide_error *err) {
    struct reader reader = {bytes, length};
    struct block block = {0};
    if (!read_block(&reader, 4, &block, err))
        return false;
    /* Later versions say it all again with 64-bit times, and may leave the first block empty. */
    bool has_more = !block.is_version_1;
    if (has_more && !read_block(&reader, 8, &block, err))
        return false;
    if (block.leap_count > 0)
        return tide_fail(err, TIDE_INVALID, "it counts leap seconds, which our clocks do not");
    int64_t last_seconds = INT64_MIN;
    table->changes = mem_array(block.time_count + 1, sizeof *table->changes);
    return read_type(&block, 0, &table->first_offset_seconds, err) &&
           add_listed_changes(table, &block, &last_seconds, err) &&
           (!has_more || add_footer(table, &reader, last_seconds, err));
}

void zone_table_drop(struct zone_table *table) {
    free(table->changes);
    *table = (struct zone_table){0};
}

static size_t changes_until(const struct zone_table *table, int64_t utc_seconds) {
    size_t low = 0;
    for (size_t high = table->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (table->changes[middle].at_seconds <= utc_seconds)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct zone_span zone_table_span_at(const struct zone_table *table, int64_t utc_seconds) {
    int64_t folded = 0;
    /* The upper bound, billions of years away, only keeps the sums from overflowing. */
    if (table->repeats && utc_seconds > table->cycle_start_seconds && utc_seconds < INT64_MAX / 2)
        folded = (utc_seconds - table->cycle_start_seconds) / CYCLE_SECONDS * CYCLE_SECONDS;
    size_t past = changes_until(table, utc_seconds - folded);
    return (struct zone_span){
        .start = past > 0 ? table->changes[past - 1].at_seconds + folded : INT64_MIN,
        .end = past < table->count ? table->changes[past].at_seconds + folded : INT64_MAX,
        .offset_seconds = offset_after(table, past),
    };
}
