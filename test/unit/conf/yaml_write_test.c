#include "conf/yaml_write.h"

#include "base/json.h"
#include "base/random.h"
#include "conf/yaml_json.h"
#include "test/unit/support/test.h"

TEST(values_are_written_as_blocks_and_quoted_only_in_doubt) {
    json_auto_t *root =
        json_loads("{\"jobs\": [{\"name\": \"订单 pull-2\", \"at\": \"01:00\", \"on\": true,"
                   " \"params\": {\"a\": [[1, 0.5], {}], \"b\": \"${X}\"}}, null]}",
                   0, NULL);
    FREED char *yaml = yaml_write(root);
    assert_string_equal(yaml, "jobs:\n"
                              "  - name: 订单 pull-2\n"
                              "    at: \"01:00\"\n"
                              "    \"on\": true\n"
                              "    params:\n"
                              "      a:\n"
                              "        - - 1\n"
                              "          - 0.5\n"
                              "        - {}\n"
                              "      b: \"$${X}\"\n"
                              "  - null\n");
}

TEST(any_text_comes_back_as_a_value_and_as_a_key) {
    static const char *const pieces[] = {
        "a",      "null",   "True",   "~",    "1",          "0.10",     " ",      "\t",
        "\n",     "\r",     ":",      "#",    "-",          "---",      "*",      "&",
        "!",      "\"",     "'",      "\\",   "$",          "${",       "}",      "[",
        ",",      "|",      "%",      "\x01", "\x7F",       "\xC2\x85", "\u00A0", "\u2028",
        "\uFEFF", "\uFFFF", "\u3000", "订",   "\U0001F600",
    };
    struct random random = {.state = 1};
    for (int round = 0; round < 5000; round++) {
        SCOPED(buf) text = {0};
        for (int64_t left = random_between(&random, 0, 4); left > 0; left--)
            buf_add_text(&text, pieces[random_between(&random, 0, COUNT_OF(pieces) - 1)]);
        json_auto_t *root = json_pack("{s{s[s]}}", "a", buf_text(&text), buf_text(&text));
        if (!yaml_can_write(root))
            fail_msg("%s", yaml_write(root));
    }
}

TEST(what_would_be_read_otherwise_is_known_beforehand) {
    json_auto_t *exponent = json_pack("{sf}", "a", 1e30);
    json_auto_t *merge_key = json_pack("{s{si}}", "<<", "a", 1);
    assert_false(yaml_can_write(exponent));
    assert_false(yaml_can_write(merge_key));
}

TEST(a_request_cannot_read_the_environment) {
    SCOPED(buf) text = {0};
    buf_add_text(&text, "a: ${PATH}");
    size_t line = 0;
    assert_refused(yaml_json_read(&text, YAML_FROM_REQUEST, &line, &err),
                   "the environment is not read");
}
