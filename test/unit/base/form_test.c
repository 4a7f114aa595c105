#include "base/form.h"

#include <string.h>

#include "base/json.h"
#include "test/unit/support/test.h"

static bool parse(const char *text, json_t *fields, tide_error *err) {
    return form_parse(text, strlen(text), fields, err);
}

TEST(a_form_escapes_all_but_unreserved_characters) {
    SCOPED(buf) form = {0};
    form_add(&form, "a b", "1+1=2&店");
    form_add(&form, "safe", "Az09-._~");
    assert_string_equal(form.data, "a%20b=1%2B1%3D2%26%E5%BA%97&safe=Az09-._~");
}

TEST(a_form_can_follow_the_question_mark_of_a_url) {
    SCOPED(buf) url = {0};
    buf_add_text(&url, "/rest?");
    form_add(&url, "a", "?");
    form_add(&url, "b", "");
    assert_string_equal(url.data, "/rest?a=%3F&b=");
}

TEST(every_ascii_character_survives_a_trip_through_a_form) {
    char value[128] = {0};
    for (int c = 1; c < 128; c++)
        value[c - 1] = (char)c;
    SCOPED(buf) form = {0};
    form_add(&form, value, value);
    json_auto_t *fields = json_object();
    assert_succeeds(parse(form.data, fields, &err));
    assert_string_equal(json_get_text(fields, value), value);
}

TEST(a_form_may_have_bare_names_gaps_and_repeats) {
    json_auto_t *fields = json_object();
    assert_succeeds(parse("&a=1&&bare&a=x+y%e5%ba%97=&", fields, &err));
    assert_int_equal(json_object_size(fields), 2);
    assert_string_equal(json_get_text(fields, "a"), "x y店=");
    assert_string_equal(json_get_text(fields, "bare"), "");
}

TEST(a_form_with_a_bad_escape_a_nul_or_broken_text_is_refused) {
    json_auto_t *fields = json_object();
    assert_refused(parse("a=%4", fields, &err), "parameter \"a\": a % is not followed");
    assert_refused(parse("a%zz=1", fields, &err), "two hex digits");
    assert_refused(parse("a=%00", fields, &err), "NUL");
    assert_refused(parse("a=%E5%BA", fields, &err), "not UTF-8");
}

TEST(a_plus_in_a_path_segment_is_itself) {
    FREED char *segment = NULL;
    assert_succeeds(segment = form_decode_segment("a+b%2Fc/rest", 7, &err));
    assert_string_equal(segment, "a+b/c");
}
