#include <string.h>

#include "base/clock.h"
#include "base/json.h"
#include "base/text.h"
#include "scheduler/alarms/standing.h"
#include "test/unit/support/test.h"

#define NOW_MS INT64_C(1792341000123) /* 2026-10-18 16:30:00 UTC */

/* Signatures. The expected ones were computed with Python's hmac and base64. */

static void make_request(enum channel_type type, struct request *request) {
    struct channel channel = {
        .name = "ops", .type = type, .url = "http://127.0.0.1/?t=1", .secret = "SECexample"};
    SCOPED(parcel) parcel = {.channel = &channel, .zone = zone_utc()};
    assert_true(parcel_add(&parcel, &(struct entry){7, NOW_MS, "k", "s", "m"}));
    assert_succeeds(medium_of(&channel)->make_request(&parcel, NOW_MS, request, &err));
}

TEST(dingtalk_is_signed_in_the_url_with_milliseconds) {
    SCOPED(request) request = {0};
    make_request(CHANNEL_DINGTALK, &request);
    assert_string_equal(request.url.data, "http://127.0.0.1/?t=1&timestamp=1792341000123"
                                          "&sign=xmaQMiBkdaekqAJKQWfDA0jQaTUyDSXcXFe%2Bxwyo0F4%3D");
}

TEST(feishu_is_signed_in_the_body_with_seconds) {
    SCOPED(request) request = {0};
    make_request(CHANNEL_FEISHU, &request);
    json_auto_t *body = json_loads(request.body, 0, NULL);
    assert_string_equal(json_get_text(body, "timestamp"), "1792341000");
    assert_string_equal(json_get_text(body, "sign"),
                        "mzDsZHkKwcqdaonq7gyDLCFKW8mBy1VeGG1cVw5ThkA=");
}

TEST(a_webhook_is_signed_over_its_time_and_its_body) {
    SCOPED(request) request = {0};
    make_request(CHANNEL_WEBHOOK, &request);
    assert_string_equal(request.headers[0], "X-Tidemark-Timestamp: 1792341000");
    assert_string_equal(request.headers[1],
                        "X-Tidemark-Signature: sha256="
                        "712cde1ef319348cde016a802d99e850a623f84193cd12fd918018f7454dec73");
}

/* Summaries */

static void add(struct summary *summary, const char *kind, const char *subject,
                const char *message) {
    assert_true(summary_add(summary, &(struct entry){1, NOW_MS, kind, subject, message}));
}

static char *written(struct summary *summary, size_t limit) {
    struct buf text = {0};
    struct summary_style style = {limit, NULL, "the list", .for_chat = true, .zone = zone_utc()};
    summary_write(summary, &style, &text);
    return buf_take(&text);
}

TEST(a_summary_counts_repeats_and_shows_each_message_once) {
    SCOPED(summary) summary = {0};
    add(&summary, "run_failed", "pull", "timed out");
    add(&summary, "run_failed", "pull", "refused");
    add(&summary, "run_failed", "pull", "timed out");
    add(&summary, "spent_quota", "app", "two\nlines <@all>");
    FREED char *text = written(&summary, 2048);
    assert_string_equal(text, "Tidemark: 4 alarms (spent_quota and others)\n\n"
                              "spent_quota: app (at 2026-10-18 16:30:00)\n"
                              "  two\\nlines ＜＠all＞\n\n"
                              "run_failed: pull (3 times, last at 2026-10-18 16:30:00)\n"
                              "  timed out\n  refused");
}

TEST(a_summary_with_no_room_still_counts_every_kind) {
    SCOPED(summary) summary = {0};
    add(&summary, "b", "x", "m");
    add(&summary, "b", "y", "m");
    add(&summary, "a", "x", "m");
    FREED char *text = written(&summary, 0);
    assert_string_equal(text,
                        "Tidemark: 3 alarms (a and others)\n\nAnd 3 more: 1 a, 2 b. See the list.");
}

TEST(a_flood_does_not_crowd_out_a_rare_kind) {
    SCOPED(summary) summary = {0};
    SCOPED(buf) ids = {0};
    for (int i = 0; i < 60; i++)
        buf_printf(&ids, "33165200000000000%02d ", i);
    for (int i = 0; i < 5000; i++) {
        FREED char *job = mem_format("job-%d", i);
        add(&summary, "a_flood", job, ids.data);
    }
    add(&summary, "gap", "shop 1", ids.data);
    FREED char *text = written(&summary, 2048);
    assert_contains(text, ids.data);
    assert_contains(text, "a_flood: job-0 ");
}

/* By the text alone: each caption's count, and the one at the end. */
static long count_reported(const char *text) {
    long total = 0;
    for (const char *at = text; (at = strstr(at, "\n\n"));) {
        at += strlen("\n\n");
        const char *count =
            text_starts_with(at, "And ") ? at + strlen("And ") : strchr(at, '(') + 1;
        total += MAX(strtol(count, NULL, 10), 1);
    }
    return total;
}

TEST(any_summary_fits_its_limit_and_accounts_for_every_alarm) {
    struct random random = {3};
    for (int round = 0; round < 200; round++) {
        SCOPED(summary) summary = {0};
        int64_t count = random_between(&random, 1, 150);
        int64_t kinds = random_between(&random, 1, SUMMARY_KINDS);
        for (int64_t i = 0; i < count; i++) {
            FREED char *kind = mem_format("%064d", (int)random_between(&random, 1, kinds));
            FREED char *subject = mem_format("店<%d", (int)random_between(&random, 1, round + 1));
            SCOPED(buf) message = {0};
            for (int64_t n = random_between(&random, 0, 80); n > 0; n--)
                buf_add_text(&message, "订单\n@");
            add(&summary, kind, subject, buf_text(&message));
        }
        size_t limit = (size_t)random_between(&random, 2048, 4000);
        FREED char *text = written(&summary, limit);
        assert_in_range(strlen(text), 1, limit);
        assert_true(text_is_utf8(text, strlen(text)));
        assert_int_equal(count_reported(text), count);
    }
}

TEST(one_kind_too_many_waits_for_the_next_summary) {
    SCOPED(summary) summary = {0};
    for (int i = 0; i < SUMMARY_KINDS; i++)
        add(&summary, (char[]){(char)('a' + i), '\0'}, "s", "m");
    assert_false(summary_add(&summary, &(struct entry){1, NOW_MS, "z", "s", "m"}));
    assert_int_equal(summary.alarm_count, SUMMARY_KINDS);
}

/* Pace */

TEST(no_minute_holds_over_20_messages_to_a_robot_even_with_tests) {
    int64_t interval_ms = medium_of(&(struct channel){.type = CHANNEL_DINGTALK})->interval_ms;
    struct standing standing = {0};
    int sent = 0;
    for (int64_t now_ms = NOW_MS; now_ms <= NOW_MS + MINUTE_MS; now_ms += 10)
        for (; standing_has_room(&standing, interval_ms, TEST_BURST, now_ms); sent++)
            standing_charge(&standing, interval_ms, now_ms);
    assert_int_equal(sent, 20);
}

TEST(a_hold_that_was_set_by_a_wrong_clock_silences_nothing) {
    struct standing standing = {0};
    standing_charge(&standing, SECOND_MS, NOW_MS + DAY_MS);
    standing_note(&standing, OUTCOME_TOO_FAST, "slow down", &(struct random){1}, NOW_MS + DAY_MS);
    assert_true(standing_is_held(&standing, NOW_MS + DAY_MS + 10 * MINUTE_MS));
    assert_false(standing_is_held(&standing, NOW_MS));
    assert_true(standing_has_room(&standing, SECOND_MS, BURST, NOW_MS));
}

TEST(late_news_moves_no_cursor_back_and_lifts_no_newer_hold) {
    struct standing stored = {.cursor = 9};
    struct standing news = {.cursor = 5, .paced_ms = NOW_MS};
    standing_note(&news, OUTCOME_DELIVERED, NULL, NULL, NOW_MS - 1);
    standing_note(&stored, OUTCOME_TOO_FAST, "slow down", NULL, NOW_MS);
    standing_merge(&stored, &news, NOW_MS);
    assert_int_equal(stored.cursor, 9);
    assert_int_equal(stored.paced_ms, NOW_MS);
    assert_true(standing_is_held(&stored, NOW_MS));
}
