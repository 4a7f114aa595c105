#include <string.h>

#include "base/random.h"
#include "base/secret.h"
#include "base/text.h"
#include "test/unit/support/test.h"

TEST(text_that_fits_is_copied_whole_and_other_text_is_cut_between_characters) {
    char out[19];
    text_fit(out, sizeof out, "订单订单订单");
    assert_string_equal(out, "订单订单订单");
    text_fit(out, sizeof out, "订单订单订单!");
    assert_string_equal(out, "订单 [shortened]");
}

TEST(any_bytes_fit_as_valid_utf8_within_the_size) {
    struct random random = {1};
    for (int round = 0; round < 2000; round++) {
        char bytes[64] = {0};
        for (int64_t i = random_between(&random, 0, 62); i >= 0; i--)
            bytes[i] = (char)random_between(&random, 1, 255);
        size_t size = (size_t)random_between(&random, 1, 100);
        FREED char *out = mem_alloc(size);
        text_fit(out, size, bytes);
        assert_true(strlen(out) < size && text_is_utf8(out, strlen(out)));
    }
}

TEST(an_error_gathers_context_and_keeps_its_code) {
    tide_error err;
    assert_false(tide_fail(&err, TIDE_INVALID, "hour %d is outside 0-23", 25));
    assert_false(tide_wrap(&err, "job \"%s\"", "billing"));
    assert_string_equal(err.text, "job \"billing\": hour 25 is outside 0-23");
    assert_int_equal(err.code, TIDE_INVALID);
}

TEST(blanks_of_every_kind_are_trimmed) {
    FREED char *trimmed = text_trimmed(TEXT_BOM "\u3000 a b\u00A0\r\n");
    assert_string_equal(trimmed, "a b");
}

TEST(a_whole_number_is_read_exactly_or_not_at_all) {
    int64_t value = 0;
    assert_true(text_to_int("-9223372036854775808", &value) && value == INT64_MIN);
    const char *wrong[] = {"", "-", " 1", "1 ", "1.0", "0x1", "9223372036854775808"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_false(text_to_int(wrong[i], &value));
}

TEST(the_nearest_word_ignores_letter_case) {
    struct nearest nearest = {.typed = "SELLER_ID"};
    const char *known[] = {"sleep", "sellerId", "startTime"};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        nearest_offer(&nearest, known[i]);
    assert_string_equal(nearest.best, "sellerId");
}

TEST(a_secret_is_scrubbed_before_its_text_is_cut) {
    secret_remember("a-remembered-secret");
    FREED char *safe = secret_safe_copy("a-remembered-secret, a-remembered-secret", 15);
    assert_string_equal(safe, "***, ***");
}

TEST(backoff_doubles_up_to_its_limit_and_is_spread_over_its_upper_half) {
    struct random random = {2};
    const int64_t longest[] = {100, 200, 400, 500, 500};
    for (int64_t i = 0; i < 500; i++)
        assert_in_range(random_backoff_ms(&random, i % 5 + 1, 100, 500), longest[i % 5] / 2,
                        longest[i % 5]);
    assert_in_range(random_backoff_ms(&random, 1000, 100, 500), 250, 500);
}
