/* Random schedules against a matcher that shares no code with the real one: it is built beside the
 * expression rather than from it, takes dates from libc, and walks day by day. */
#include <string.h>
#include <time.h>

#include "test/unit/cron/support.h"

enum { SECONDS, MINUTES, HOURS, DAYS, MONTHS, WEEKDAYS, PLAIN_FIELDS };
enum { DAY_SECONDS = 86400, WINDOW_DAYS = 70, NOT_USED = -1 };

struct model {
    struct buf text;
    bool allows[PLAIN_FIELDS][60];
    bool by_weekday;
    int from_last, nearest_to; /* `L-n`, and `nW`. */
    bool from_last_is_nearest;
    int week; /* 0 for the last. */
};

static void model_drop(struct model *model) {
    buf_drop(&model->text);
}

static int between(struct random *random, int low, int high) {
    return (int)random_between(random, low, high);
}

static void add_item(struct model *model, int field, struct random *random) {
    static const int limits[][2] = {{0, 59}, {0, 59}, {0, 23}, {1, 31}, {1, 12}, {1, 7}};
    int min = limits[field][0];
    int max = limits[field][1];
    bool is_star = between(random, 0, 9) < (field >= HOURS ? 5 : 2);
    bool is_range = !is_star && between(random, 0, 1);
    bool has_step = between(random, 0, 2) == 0;
    int first = is_star ? min : between(random, min, max);
    int last = is_star || has_step ? max : first;
    int step = has_step ? between(random, 1, max) : 1;
    buf_printf(&model->text, is_star ? "*" : "%d", first);
    if (is_range)
        buf_printf(&model->text, "-%d", last = between(random, min, max));
    if (has_step)
        buf_printf(&model->text, "/%d", step);
    for (int value = first, walked = 0;; value = value == max ? min : value + 1, walked++) {
        model->allows[field][value] |= walked % step == 0;
        if (value == last)
            return;
    }
}

static void add_special_days(struct model *model, struct random *random) {
    if (between(random, 0, 1)) {
        model->from_last = between(random, 0, 30);
        model->from_last_is_nearest = between(random, 0, 1);
        buf_printf(&model->text, "L-%d%s", model->from_last,
                   model->from_last_is_nearest ? "W" : "");
    } else {
        model->nearest_to = between(random, 1, 31);
        buf_printf(&model->text, "%dW", model->nearest_to);
    }
}

static void add_special_weekday(struct model *model, struct random *random) {
    int weekday = between(random, 1, 7);
    model->allows[WEEKDAYS][weekday] = true;
    model->week = between(random, 0, 5);
    buf_printf(&model->text, model->week ? "%d#%d" : "%dL", weekday, model->week);
}

static void add_field(struct model *model, int field, struct random *random) {
    bool is_special = between(random, 0, 1);
    if (field == (model->by_weekday ? DAYS : WEEKDAYS))
        buf_add_char(&model->text, '?');
    else if (field == WEEKDAYS && is_special)
        add_special_weekday(model, random);
    else if (field == DAYS && is_special)
        add_special_days(model, random);
    else
        add_item(model, field, random);
    if (field != WEEKDAYS && !(field == DAYS && model->by_weekday) && between(random, 0, 3) == 0) {
        buf_add_char(&model->text, ',');
        add_item(model, field, random);
    }
    buf_add_char(&model->text, ' ');
}

static struct model random_model(struct random *random) {
    struct model model = {.by_weekday = between(random, 0, 1),
                          .from_last = NOT_USED,
                          .nearest_to = NOT_USED,
                          .week = NOT_USED};
    for (int field = 0; field < PLAIN_FIELDS; field++)
        add_field(&model, field, random);
    return model;
}

static struct tm broken_down(time_t seconds) {
    struct tm tm;
    assert_non_null(gmtime_r(&seconds, &tm));
    return tm;
}

/* The Monday to Friday of the month of `date` that is closest to `target`. */
static int closest_weekday(struct tm date, int length, int target) {
    int best = 99;
    for (int day = 1; day <= length && target >= 1 && target <= length; day++) {
        int weekday = (date.tm_wday + day - date.tm_mday + 35) % 7;
        if (weekday >= 1 && weekday <= 5 && abs(day - target) < abs(best - target))
            best = day;
    }
    return best;
}

static bool allows_date(const struct model *model, int64_t midnight) {
    struct tm date = broken_down(midnight);
    int day = date.tm_mday;
    int length = day;
    while (broken_down(midnight + (length - day + 1) * DAY_SECONDS).tm_mon == date.tm_mon)
        length++;
    if (!model->allows[MONTHS][date.tm_mon + 1])
        return false;
    if (model->by_weekday)
        return model->allows[WEEKDAYS][date.tm_wday + 1] &&
               (model->week == NOT_USED || model->week == (day + 6) / 7 ||
                (model->week == 0 && day + 7 > length));
    int back = length - model->from_last;
    return model->allows[DAYS][day] || day == closest_weekday(date, length, model->nearest_to) ||
           day == (model->from_last_is_nearest ? closest_weekday(date, length, back) : back);
}

/* The latest instant at which the clock shows `local`, or NEVER_MS. */
static int64_t latest_showing_ms(const struct zone *zone, int64_t local) {
    for (int side = 1; side >= -1; side -= 2) {
        int offset = zone_offset_seconds(zone, local + side * 2 * DAY_SECONDS);
        if (zone_offset_seconds(zone, local - offset) == offset)
            return (local - offset) * 1000;
    }
    return NEVER_MS;
}

/* Follows cron_next while the model is walked, and so proves that it visits the same fires. */
struct walk {
    const struct model *model;
    const struct cron *cron;
    const struct zone *zone;
    int64_t from_local, until_ms;
    int64_t count, last_ms;
};

static void walk_minute(struct walk *walk, int64_t start) {
    for (int second = 0; second < 60; second++) {
        if (!walk->model->allows[SECONDS][second] || start + second < walk->from_local)
            continue;
        int64_t fire_ms = latest_showing_ms(walk->zone, start + second);
        if (fire_ms > walk->until_ms)
            continue;
        if (cron_next(walk->cron, walk->zone, walk->last_ms) != fire_ms)
            fail_msg("%s misses %s", walk->model->text.data, time_iso(fire_ms, walk->zone).text);
        walk->last_ms = fire_ms;
        walk->count++;
    }
}

static void walk_days(struct walk *walk) {
    for (int64_t midnight = walk->from_local / DAY_SECONDS * DAY_SECONDS;
         midnight < walk->until_ms / 1000 + DAY_SECONDS; midnight += DAY_SECONDS) {
        if (!allows_date(walk->model, midnight))
            continue;
        for (int minute = 0; minute < 24 * 60; minute++)
            if (walk->model->allows[HOURS][minute / 60] &&
                walk->model->allows[MINUTES][minute % 60])
                walk_minute(walk, midnight + minute * 60);
    }
}

static int64_t assert_agrees(const struct model *model, const struct zone *zone, int64_t after_ms,
                             int64_t until_ms) {
    SCOPED(cron) *cron = parsed(model->text.data);
    int64_t start = after_ms / 1000 + 1;
    struct walk walk = {model,
                        cron,
                        zone,
                        start + zone_offset_seconds(zone, start),
                        until_ms,
                        .count = 0,
                        .last_ms = after_ms};
    walk_days(&walk);
    assert_true(cron_next(cron, zone, walk.last_ms) > until_ms);
    int64_t last_ms = after_ms;
    assert_int_equal(cron_count(cron, zone, after_ms, until_ms, &last_ms), walk.count);
    assert_int_equal(last_ms, walk.last_ms);
    return walk.count;
}

static const char *const zones[] = {
    "America/New_York",    "Europe/Dublin", "America/Santiago", "America/Nuuk",
    "Australia/Lord_Howe", "Africa/Cairo",  "Antarctica/Troll", "America/Havana",
};

static int times_per_day(const struct model *model) {
    int counts[HOURS + 1] = {0};
    for (int field = SECONDS; field <= HOURS; field++)
        for (int value = 0; value < 60; value++)
            counts[field] += model->allows[field][value];
    return counts[SECONDS] * counts[MINUTES] * counts[HOURS];
}

TEST(next_and_count_agree_with_brute_force_over_months) {
    struct random random = {5};
    int with_fires = 0;
    for (int i = 0; i < 3000; i++) {
        SCOPED(model) model = random_model(&random);
        int64_t after_ms =
            random_between(&random, instant_ms("2024-01-01"), instant_ms("2190-01-01"));
        int64_t until_ms = after_ms + random_between(&random, 0, WINDOW_DAYS * DAY_MS);
        if (times_per_day(&model) < 200)
            with_fires +=
                assert_agrees(&model, zone_named(PICK(&random, zones)), after_ms, until_ms) > 0;
    }
    assert_true(with_fires > 500);
}

TEST(next_and_count_agree_with_brute_force_around_clock_changes) {
    struct random random = {6};
    int with_fires = 0;
    for (int i = 0; i < 3000; i++) {
        SCOPED(model) model = random_model(&random);
        const struct zone *zone = zone_named(PICK(&random, zones));
        int64_t near_ms =
            random_between(&random, instant_ms("2024-01-01"), instant_ms("2190-01-01"));
        int64_t change_ms = zone_span_at(zone, near_ms / 1000).end * 1000;
        /* Half hours, give or take a second or two, so that the edges are hit exactly. */
        int64_t after_ms =
            change_ms + between(&random, -5, 2) * 30 * MINUTE_MS + between(&random, -2000, 1000);
        int64_t until_ms =
            change_ms + between(&random, -2, 6) * 30 * MINUTE_MS + between(&random, -2000, 1000);
        with_fires += assert_agrees(&model, zone, after_ms, until_ms) > 0;
    }
    assert_true(with_fires > 200);
}
