#include "jobs/dingtalk/link.h"

#include <string.h>

#include "base/text.h"
#include "test/unit/support/test.h"

#define NODES "https://alidocs.dingtalk.com/i/nodes/"

TEST(every_pasted_form_of_a_link_gives_its_document) {
    static const char *const forms[] = {
        "Ab3_x-9",
        " Ab3_x-9\n",
        "\u3000Ab3_x-9\u00A0",
        NODES "Ab3_x-9",
        NODES "Ab3_x-9/",
        NODES "Ab3_x-9#top",
        NODES "Ab3_x-9?utm_scene=team_space&broken=%zz",
        "http://docs.dingtalk.com/i/nodes/Ab3_x-9",
        "alidocs.dingtalk.com/i/nodes/Ab3_x-9",
        "HTTPS://AliDocs.DingTalk.com/i/nodes/Ab3_x-9",
        "<" NODES "Ab3_x-9>",
        "[故障清单](" NODES "Ab3_x-9)",
        "请查看《故障清单》" NODES "Ab3_x-9，谢谢",
        "See " NODES "Ab3_x-9.",
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        SCOPED(link) link = {0};
        tide_error err;
        if (!link_parse(forms[i], &link, &err) || !text_equal(link.id, "Ab3_x-9") || link.sheet_id)
            fail_msg("%s", forms[i]);
    }
}

TEST(a_link_says_which_sheet_was_open) {
    SCOPED(link) link = {0};
    tide_error err;
    assert_true(link_parse(NODES "A?iframeQuery=viewId%3Dv1%26sheetId%3DhERWDMS#x", &link, &err));
    assert_string_equal(link.sheet_id, "hERWDMS");
}

TEST(a_link_by_key_is_left_to_be_looked_up) {
    SCOPED(link) link = {0};
    tide_error err;
    assert_true(link_parse(" alidocs.dingtalk.com/spreadsheetv2/K/edit?type=s ", &link, &err));
    assert_null(link.id);
    assert_string_equal(link.url, "https://alidocs.dingtalk.com/spreadsheetv2/K/edit?type=s");
}

TEST(a_link_that_cannot_be_read_is_refused_as_what_it_is) {
    static const char *const cases[][2] = {
        {"https://alidocs.dingtalk.com/i/p/Key/docs/A", "public share link"},
        {"https://alidocs.dingtalk.com/document/edit?dentryKey=K", "text document"},
        {"https://alidocs.dingtalk.com/i/spaces/S/overview", "knowledge base"},
        {"https://alidocs.dingtalk.com/notable/share/form/F", "a form"},
        {"https://alidocs.dingtalk.com", "names no document"},
        {NODES, "names no document"},
        {NODES "A%2FB", "names no document"},
        {NODES "A," NODES "B", "several links"},
        {"https://alidocs.dingtalk.com.example/i/nodes/A", "neither"},
        {"故障清单", "neither"},
        {"", "neither"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED(link) link = {0};
        tide_error err;
        if (link_parse(cases[i][0], &link, &err) || !strstr(err.text, cases[i][1]))
            fail_msg("%s", cases[i][0]);
    }
}
