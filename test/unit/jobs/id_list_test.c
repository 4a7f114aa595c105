#include "jobs/taobao/id_list.h"

#include "base/buf.h"
#include "test/unit/support/test.h"

#define A "3316520000123456789"
#define B "3316520000987654321"

/* "line:tid", then "@seller" or "!" for a problem. */
static void assert_read(const char *text, const char *expected) {
    SCOPED(id_list) list = {0};
    assert_succeeds(id_list_read(&list, text, &err));
    SCOPED(buf) found = {0};
    for (size_t i = 0; i < list.count; i++) {
        const struct wanted *id = &list.items[i];
        buf_printf(&found, "%s%zu:%s%s%s%s", i ? " " : "", id->line, id->tid,
                   *id->seller_id ? "@" : "", id->seller_id, id->problem ? "!" : "");
    }
    assert_string_equal(buf_text(&found), expected);
}

TEST(lines_are_counted_however_they_end_and_through_quoted_breaks) {
    assert_read(A "\n\n \n" B, "1:" A " 4:" B);
    assert_read(A "\r\n,,\r\n" B "\r\n", "1:" A " 3:" B);
    assert_read(A "\r\r" B "\r", "1:" A " 3:" B);
    assert_read("memo,tid\n\"one\ntwo\"," A "\n," B, "2:" A " 4:" B);
}

TEST(what_marks_an_id_as_text_is_removed) {
    const char *cells[] = {"'" A, "=\"" A "\"", "\"=\"\"" A "\"\"\"", "\"" A "\t\"",
                           "`" A, " " A " ",    "\"'" A "\"",         A ".00"};
    for (size_t i = 0; i < COUNT_OF(cells); i++) {
        FREED char *headed = mem_format("tid\n%s\n", cells[i]);
        FREED char *bare = mem_format("\n%s", cells[i]);
        assert_read(headed, "2:" A);
        assert_read(bare, "2:" A);
    }
}

TEST(a_header_is_found_under_titles_with_any_delimiter_and_in_either_language) {
    assert_read("Missing, by day\n\nid;Seller ID;TID\n7;1001;" A, "4:" A "@1001");
    assert_read("订单编号\t金额\t卖家ID\n" A "\t1,234.50\t1001", "2:" A "@1001");
    assert_read("sep=;\n子订单编号;主订单编号\n" B ";" A, "3:" A);
    assert_read("tid\n" A "\ntid\n" B, "2:" A " 4:" B);
}

TEST(without_a_header_ids_are_known_by_their_length) {
    assert_read("the missing ones\n" A "，" B, "2:" A " 2:" B);
    assert_read("1;2026-10-18 00:00:00;" A ";13800000000\n2;;;x", "1:" A " 2:!");
    assert_read("tid\n" A "," B, "2:" A " 2:" B);
}

TEST(a_bad_id_keeps_its_place_and_its_line) {
    assert_read("3.31652E+18\n" A "\n" A "x\nnone", "1:3.31652E+18! 2:" A " 3:" A "x! 4:none!");
    assert_read("tid;seller_id\n3,31652E+18;1\n;1\n" A ";x", "2:3,31652E+18! 3:! 4:" A "!");
}

TEST(a_first_id_with_its_digits_in_groups_is_not_taken_for_a_title) {
    assert_read("3316 5200 0012 3456 789\n" B, "1:3316 5200 0012 3456 789! 2:" B);
    assert_read("\"3,316,520,000,123,456,789\"\n" B, "1:3,316,520,000,123,456,789! 2:" B);
    assert_read("2026-10-18 00:00:00\n" B, "2:" B);
}

TEST(an_id_padded_with_zeros_is_refused_unless_it_is_text_or_as_rare_as_chance) {
    assert_read(A "\n3316520000123450000", "1:" A " 2:3316520000123450000!");
    assert_read("'3316520000123450000", "1:3316520000123450000");
    SCOPED(buf) text = {0};
    buf_add_text(&text, "3316520000123450000\n");
    for (int i = 0; i < 500; i++)
        buf_add_text(&text, A "\n");
    SCOPED(id_list) list = {0};
    assert_succeeds(id_list_read(&list, buf_text(&text), &err));
    assert_null(list.items[0].problem);
}

TEST(a_file_that_cannot_be_trusted_as_a_whole_is_refused) {
    SCOPED(id_list) list = {0};
    assert_refused(id_list_read(&list, "", &err), "has no order ids");
    assert_refused(id_list_read(&list, "tid\n", &err), "has no order ids");
    assert_refused(id_list_read(&list, "tid,TID\n" A "," B, &err), "columns 1 and 2 are both tid");
    assert_refused(id_list_read(&list, A "\n\"" B "\n" A, &err), "line 2: a quote is opened");
}
