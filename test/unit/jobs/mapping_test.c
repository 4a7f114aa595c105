#include "jobs/dingtalk/mapping.h"

#include <inttypes.h>
#include <string.h>

#include "base/buf.h"
#include "base/calendar.h"
#include "base/field_parse.h"
#include "jobs/dingtalk/config.h"
#include "jobs/dingtalk/guess.h"
#include "test/unit/support/test.h"

/* JSON is written here with ' for ", and read as the service's replies are. */
static json_t *parse(const char *text) {
    FREED char *json = mem_strdup(text);
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    json_t *value = NULL;
    assert_succeeds(value = json_read_lenient(json, strlen(json), &err));
    return value;
}

static struct dingtalk_file *configure(json_t *columns) {
    json_auto_t *root = json_pack("{s{s{s{ss ss sO}}}}", "dingtalk", "syncs", "s", "url", "u",
                                  "table", "t", "columns", columns);
    struct dingtalk_file *file = NULL;
    assert_succeeds(
        file = field_parse((tide_table)TIDE_TABLE(struct dingtalk_file, dingtalk_file_fields), root,
                           &(struct field_context){0}, &err));
    return file;
}

/* A row given as a list is a spreadsheet's, of text cells. */
static json_t *raw_rows(const char *text) {
    json_t *rows = parse(text);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        if (json_is_array(row))
            json_array_set_new(rows, i, json_pack("{sO sO}", "values", row, "display", row));
    }
    return rows;
}

static void add_row(struct buf *out, const struct db_value *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (values[i].type == DB_INT)
            buf_printf(out, "%" PRId64, values[i].number);
        else
            buf_add_text(out, values[i].type == DB_NULL ? "NULL" : values[i].text);
        buf_add_char(out, i + 1 < count ? '|' : ';');
    }
}

/* What a pass gives, as text: "a|1;b|2;", then any mismatch and warnings. */
static char *load_rows(json_t *columns, const json_t *rows) {
    FIELDS struct dingtalk_file *file = configure(columns);
    const struct sync *sync = file->dingtalk.syncs.items;
    SCOPED(mapping) *mapping = mapping_new(sync);
    SCOPED(buf) out = {0};
    for (size_t i = 0; i < json_array_size(rows); i++) {
        struct bad_cell bad;
        if (mapping_classify(mapping, (int64_t)i + 1, json_array_get(rows, i)) == ROW_FRAME)
            continue;
        const struct db_value *values = mapping_convert(mapping, json_array_get(rows, i), &bad);
        if (values)
            add_row(&out, values, sync->columns.count);
        else
            buf_printf(&out, "BAD %s=%s: %s;", bad.column, bad.value, bad.reason);
    }
    tide_error err;
    json_auto_t *warnings = mapping_warnings(mapping);
    if (!mapping_check(mapping, &err))
        buf_printf(&out, "MISMATCH %s", err.text);
    for (size_t i = 0; i < json_array_size(warnings); i++)
        buf_printf(&out, " WARNING %s", json_string_value(json_array_get(warnings, i)));
    return mem_strdup(buf_text(&out));
}

static char *load(const char *columns, const char *rows) {
    json_auto_t *mapped = parse(columns);
    json_auto_t *raw = raw_rows(rows);
    return load_rows(mapped, raw);
}

static void assert_loads(const char *columns, const char *rows, const char *expected) {
    FREED char *loaded = load(columns, rows);
    assert_string_equal(loaded, expected);
}

static void assert_says(const char *columns, const char *rows, const char *words) {
    FREED char *loaded = load(columns, rows);
    assert_contains(loaded, words);
}

/* Cells */

/* `expected` is the value, or "!" and words of the reason. */
static bool gives(const char *column, const char *rows, const char *expected) {
    FREED char *columns = mem_format("{'c': {%s}}", column);
    FREED char *loaded = load(columns, rows);
    bool right = *expected == '!' ? strncmp(loaded, "BAD", 3) == 0 && strstr(loaded, expected + 1)
                                  : strncmp(loaded, expected, strlen(expected)) == 0 &&
                                        loaded[strlen(expected)] == ';';
    if (!right)
        print_error("{%s} %s\n  gives %s\n  and not %s\n", column, rows, loaded, expected);
    return right;
}

struct typed {
    const char *text, *expected;
};

static void assert_typed(const char *column, const struct typed *cases) {
    int wrong = 0;
    for (; cases->text; cases++) {
        FREED char *rows = mem_format("[['c'], ['%s', 'not blank']]", cases->text);
        wrong += !gives(column, rows, cases->expected);
    }
    assert_int_equal(wrong, 0);
}
#define TYPED(column, ...) assert_typed(column, (const struct typed[]){__VA_ARGS__, {0}})

/* The service may send a number as a JSON number or as text. */
static void assert_number(const char *column, const char *value, const char *shown,
                          const char *expected) {
    for (int quoted = 0; quoted <= 1; quoted++) {
        const char *quote = quoted ? "'" : "";
        FREED char *rows = mem_format("[['c'], {'values': [%s%s%s], 'display': ['%s']}]", quote,
                                      value, quote, shown);
        assert_true(gives(column, rows, expected));
    }
}

static void assert_field(const char *column, const char *type, const char *value,
                         const char *expected) {
    FREED char *rows = mem_format(
        "[{'values': ['c', 'd'], 'types': ['%s', 'text']}, {'id': 'r', 'values': [%s, 'x']}]", type,
        value);
    assert_true(gives(column, rows, expected));
}

#define INTEGER "'type': 'integer'"
#define DECIMAL "'type': 'decimal'"
#define DATE "'type': 'date'"
#define TIME "'type': 'time'"
#define DATETIME "'type': 'datetime'"
#define BOOLEAN "'type': 'boolean'"
#define KEY "'key': true"

TEST(numbers_are_read_as_people_type_them) {
    TYPED(DECIMAL, {"¥1,234.50", "1234.5"}, {"￥ １，２３４．５", "1234.5"}, {"12%", "0.12"},
          {"-$5", "-5"}, {"$-5", "-5"}, {"(1,200)", "-1200"}, {"¥(3)", "-3"}, {"−7", "-7"},
          {"+.5", "0.5"}, {"5.", "5"}, {"-0.00", "0"}, {"1.5万元", "15000"}, {"2 亿", "200000000"},
          {"1 234 567", "1234567"}, {"1.5E+3", "1500"}, {"25e-4", "0.0025"}, {"12 RMB", "12"},
          {"\\u200e 42\\u00a0", "42"}, {"\\u3000", "NULL"},
          {"12345678901234567890.123456789012345678", "12345678901234567890.123456789012345678"});
}

TEST(what_might_be_another_number_is_refused) {
    TYPED(DECIMAL, {"1,23", "!with a point"}, {"0,123", "!not a number"}, {"1.234,50", "!not a"},
          {"1,2345", "!not a"}, {"1,234 567", "!not a"}, {"10²", "!not a"}, {"1½", "!not a"},
          {"3-5", "!not a"}, {"约100", "!not a"}, {"-", "!leave the cell empty"}, {"(5", "!not a"},
          {"--5", "!not a"}, {"1e999", "!not a"}, {"NaN", "!not a"}, {"1万5", "!not a"},
          {"123456789012345678901", "!20 digits before the point"}, {"#DIV/0!", "!formula error"});
}

TEST(an_integer_is_whole_and_fits_64_bits) {
    TYPED(INTEGER, {"1,200.00", "1200"}, {"007", "7"}, {"1.5", "!not a whole number"},
          {"9223372036854775807", "9223372036854775807"}, {"9223372036854775808", "!too large"},
          {"-9223372036854775808", "-9223372036854775808"});
}

TEST(a_number_comes_from_the_value_and_not_the_display) {
    assert_number(DECIMAL, "1186.6071672", "1187", "1186.6071672");
    assert_number("", "1186.6071672", "1187", "1186.6071672");
    assert_number(INTEGER, "1186.6071672", "1187", "!holds 1186.6071672");
    assert_number(DECIMAL ", 'scale': 2", "1186.6071672", "1187", "!more than 2 decimals");
    assert_number(DECIMAL, "0.1234", "12%", "0.1234");
    assert_number(DECIMAL, "5", "####", "5");
    assert_number(INTEGER, "46086", "3月5日", "!is a date or a time");
}

TEST(the_noise_of_binary_arithmetic_is_not_data) {
    assert_number(DECIMAL ", 'scale': 2", "0.30000000000000004", "0.3", "0.3");
    assert_number(INTEGER, "114.99999999999999", "115", "115");
}

TEST(a_column_rounds_only_when_told_to) {
    TYPED(DECIMAL ", 'scale': 2, 'round': true", {"1.005", "1.01"}, {"-9.995", "-10"},
          {"0.005", "0.01"}, {"-0.004", "0"}, {"0.0009", "0"});
    TYPED(INTEGER ", 'round': true", {"2.5", "3"}, {"0.5", "1"}, {"199.5", "200"});
}

TEST(a_long_id_that_the_sheet_has_rounded_is_refused) {
    const char *columns[] = {KEY, "", INTEGER, DECIMAL};
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        assert_number(columns[i], "123456789012345680", "1.2346E+17", "!format the column as text");
        assert_number(columns[i], "1.2345678901234568E17", "1.2346E+17", "!last digits are lost");
        assert_number(columns[i], "138001380001", "1.38E+11", "138001380001");
        TYPED(columns[i], {"1.2346E+17", "!rounded"}, {"123456789012345678", "123456789012345678"});
    }
    assert_true(
        gives(KEY, "[['c'], {'values': [123456789012345000], 'display': ['123456789012345000']}]",
              "!rounded"));
}

TEST(text_keeps_a_format_that_says_something) {
    assert_number(KEY, "123", "000123", "000123");
    assert_number(KEY, "1234", "1,234", "1234");
    assert_number(KEY, "12", "12.00", "12");
    assert_number("", "0.12", "12%", "12%");
    assert_number("", "13800138000", "138-0013-8000", "138-0013-8000");
    assert_number("", "46086", "3月5日", "3月5日");
    assert_number("", "12345678", "1235万", "12345678");
}

TEST(text_is_kept_as_typed_and_a_key_is_trimmed) {
    TYPED("'max_length': 4", {" Ａ\U0001F600 ", " Ａ\U0001F600 "},
          {"一二三四五", "!has 5 characters"}, {"#1", "#1"});
    TYPED(KEY, {"\\u200b Ａ 1\\u3000\\n", "Ａ 1"}, {" ", "!the row's key"}, {"#N/A", "!formula"});
    TYPED("'required': true", {"", "!it is required"});
}

TEST(dates_and_times_are_read_as_people_type_them) {
    const char *at = "2026-03-05 09:07:00";
    const char *day = "2026-03-05";
    TYPED(DATETIME, {"2026/3/5 9:07", at}, {"2026年3月5日 9时07分", at}, {"2026年3月5日9点7分", at},
          {"２０２６－３－５　９：０７", at}, {"2026-03-05T09:07:00.000", at},
          {"20260305090700", at}, {"20260305 0907", at}, {"2026/3/5 上午9:07", at},
          {"Mar 5, 2026 9:07 AM", at}, {"2026-3-5 周四 9:07", at},
          {"2026/3/5 12:00:00", "2026-03-05 12:00:00"}, {"2026.3.5", "2026-03-05 00:00:00"});
    TYPED(DATE, {"2026.3.5", day}, {"20260305", day}, {"2026 年 3 月 5 号", day},
          {"5-Mar-2026", day}, {"2026年3月5日（星期四）", day}, {"Thursday, 5 March 2026", day},
          {"2026/3/5 0:00", day}, {"25/12/2026", "2026-12-25"}, {"12/25/2026", "2026-12-25"},
          {"2024-2-29", "2024-02-29"});
    TYPED(TIME, {"9:07", "09:07:00"}, {"下午3点半", "15:30:00"}, {"12:05 am", "00:05:00"},
          {"12:05 PM", "12:05:00"}, {"中午1点", "13:00:00"}, {"9pm", "21:00:00"},
          {"9时7分3秒", "09:07:03"});
}

TEST(a_date_is_never_guessed_or_cut) {
    TYPED(DATE, {"3/4/2026", "!put the year first"}, {"8月20日", "!no year"}, {"3/4", "!no year"},
          {"26/3/5", "!four-digit year"}, {"2026年3月", "!no day"}, {"2026-2-29", "!not a day"},
          {"20261305", "!not a day"}, {"0026-3-5", "!not a day"}, {"46086", "!format the cell"},
          {"昨天", "!not a date"}, {"2026-3-5~2026-3-6", "!not a date"}, {"9:07", "!no date"},
          {"2026/3/5 9:07", "!has a time of day"});
    TYPED(DATETIME, {"2026-03-05T09:07:00Z", "!zone"}, {"2026-03-05 09:07+08:00", "!zone"},
          {"2026-3-5 9:07:00.5", "!fraction"}, {"2026-3-5 24:00", "!not a time of day"},
          {"2026-3-5 晚上12点", "!not a time of day"}, {"2026-3-5 9", "!not a date"});
    TYPED(TIME, {"9:60", "!not a time of day"}, {"13:00 am", "!not a time of day"},
          {"9:00-10:00", "!not a time"}, {"2026-3-5 9:07", "!only the time"});
}

TEST(a_date_cell_gives_the_day_that_it_shows_whatever_the_epoch) {
    assert_number(DATE, "45808", "2025/6/1", "2025-06-01");
    assert_number(DATE, "45809.75", "2025/6/1", "2025-06-01");
    assert_number(DATE, "20260305", "20,260,305", "2026-03-05");
    assert_number(DATE, "45889", "8月20日", "!no year");
    assert_number(DATE, "45808", "45,808.00", "!format the cell as a date");
    assert_number(DATETIME, "1748750400000", "2025/6/1 12:00", "2025-06-01 12:00:00");
}

TEST(a_date_cell_gives_the_time_that_its_format_hides) {
    assert_number(DATETIME, "45808.5", "2025/6/1", "2025-06-01 12:00:00");
    assert_number(DATETIME, "45808.38024305555", "2025/6/1 9:07", "2025-06-01 09:07:33");
    assert_number(DATETIME, "45808.16666666666", "2025/6/1 12:00", "2025-06-01 12:00:00");
    assert_number(TIME, "0.5", "12:00:00", "12:00:00");
    assert_number(TIME, "1.5", "36:00:00", "!not a time of day");
}

TEST(minutes_and_seconds_are_not_taken_for_hours_and_minutes) {
    assert_number(TIME, "0.00104166666666667", "01:30", "!shows minutes and seconds");
    assert_number(TIME, "0.0625", "01:30", "01:30:00");
    assert_number(TIME, "0.0423726851851852", "01:01", "01:01:01");
}

TEST(booleans_and_enums_take_any_case_and_width) {
    TYPED(BOOLEAN, {"是", "1"}, {" 否 ", "0"}, {"TRUE", "1"}, {"Ｎ", "0"}, {"✔️", "1"},
          {"也许", "!write 是 or 否"});
    assert_true(gives(BOOLEAN, "[['c'], {'values': [false], 'display': ['FALSE']}]", "0"));
    TYPED("'type': 'enum', 'values': ['P1', 'mb', 'MB']", {" ｐ１", "P1"}, {"MB", "MB"},
          {"Mb", "!one of"}, {"P5", "!write one of P1, mb, MB"});
}

TEST(every_field_of_an_ai_table_has_a_value) {
    assert_field("", "singleSelect", "{'id': 'x', 'name': 'P1'}", "P1");
    assert_field("", "multipleSelect", "[{'name': 'a'}, {'name': 'b'}]", "a, b");
    assert_field("", "user", "[{'unionId': 'u1'}, {'unionId': 'u2'}]", "u1, u2");
    assert_field(INTEGER, "department", "[{'deptId': 52}]", "52");
    assert_field("", "url", "{'text': 'Home', 'link': 'https://example.com'}",
                 "https://example.com");
    assert_field("", "bidirectionalLink", "{'linkedRecordIds': ['a', 'b']}", "a, b");
    assert_field("", "bidirectionalLink", "{'linkedRecordIds': []}", "NULL");
    assert_field("", "attachment", "[{'filename': 'a.png', 'size': 1, 'type': 'image'}]", "a.png");
    assert_field("", "richText", "{'markdown': '**a**'}", "**a**");
    assert_field("", "unheardOf", "{'b': 1, 'a': 2}", "{\"a\":2,\"b\":1}");
    assert_field(KEY, "idCard", "'110101199003071234'", "110101199003071234");
    assert_field(KEY, "number", "'110101199003071230'", "!rounded");
    assert_field(DECIMAL, "currency", "0.10", "0.1");
    assert_field(DECIMAL, "progress", "'0.75'", "0.75");
    assert_field(INTEGER, "lookup", "[1, 234]", "!the field \"c\" is not a number");
    assert_field(BOOLEAN, "checkbox", "true", "1");
    assert_field(BOOLEAN, "checkbox", "null", "NULL");
}

TEST(an_ai_tables_date_is_what_its_users_see) {
    assert_field(DATETIME, "date", "1772683200000", "2026-03-05 12:00:00");
    assert_field(DATE, "date", "'1772640000000'", "2026-03-05");
    assert_field(TIME, "date", "1772683200000", "12:00:00");
    assert_field("", "date", "1772683200000", "2026-03-05 12:00:00");
    assert_field(DATE, "date", "9000000000000000000", "!as in 2026-03-05");
}

/* Headers */

static const char FAULTS[] =
    "{'k': {'header': '编号', 'key': true}, 't': {'header': ['标题', 'Title, long'], "
    "'required': true}, 'n': {'header': 'Count, all', 'type': 'integer'}}";
#define HEADER "['编号', '标题', 'Count, all']"
#define ONE "['a', 'x', '1']"
#define TWO "['b', 'y', '2']"

TEST(an_untidy_sheet_loads_as_the_clean_one_does) {
    const char *sheets[] = {
        "[" HEADER "," ONE "," TWO "]",
        "[['故障表'], ['编号', '必填，不能重复'], " HEADER "," ONE "," TWO "]",
        "[[' 编\\n号＊', '*TITLE，Long', 'ｃｏｕｎｔ, all：'], " ONE "," TWO "]",
        "[['Count, all', '', '标题', '编号'], ['1', '?', 'x', 'a'], ['2', '', 'y', 'b', '?']]",
        "[" HEADER "," ONE ", ['编号 ', '标题*', 'count,all'], " TWO "]",
        "[['故障表'], " HEADER "," ONE ", ['故障表'], " HEADER "," TWO "]",
        "[['编号', '详情'], ['', '标题', 'Count, all'], " ONE
        ", ['编号', '详情'], ['', '标题', 'Count, all'], " TWO "]",
        "[['编号', '标题', '统计'], ['', '', 'Count, all'], " ONE "," TWO "]",
    };
    for (size_t i = 0; i < COUNT_OF(sheets); i++)
        assert_loads(FAULTS, sheets[i], "a|x|1;b|y|2;");
}

TEST(data_that_says_what_a_header_says_is_still_data) {
    assert_loads(FAULTS, "[" HEADER ", ['a', '标题', '1'], ['b', '编号', '2']]",
                 "a|标题|1;b|编号|2;");
    assert_loads("{'k': {'key': true}, 'p': {}, 'q': {}, 'r': {}}",
                 "[['k', 'p', 'q', 'r'], ['a', 'P'], ['b', 'x', 'y', 'z']]",
                 "a|P|NULL|NULL;b|x|y|z;");
}

TEST(a_row_that_only_looks_blank_is_blank) {
    assert_loads(FAULTS, "[" HEADER "," ONE ", [' '], ['', '\\u3000', '\\n'], " TWO "]",
                 "a|x|1;b|y|2;");
    assert_loads("{'p': {'fill_down': true}, 'q': {}}",
                 "[['p', 'q'], ['a', '1'], [' '], ['', '2']]", "a|1;a|2;");
    assert_loads("{'k': {'key': true}}",
                 "[{'values': ['k'], 'types': ['text']}, {'id': 'r', 'values': [null]},"
                 " {'id': 's', 'values': ['a']}]",
                 "a;");
}

TEST(a_header_that_comes_again_in_another_order_is_followed) {
    SCOPED(buf) rows = {0};
    buf_add_text(&rows, "[" HEADER);
    for (int i = 0; i < 200; i++)
        buf_add_text(&rows, "," ONE);
    buf_add_text(&rows, ", ['', 'Count, all', '标题', '编号*'], ['', '2', 'y', 'b']]");
    assert_says(FAULTS, rows.data, "a|x|1;b|y|2; WARNING row 202 is a header with other columns");
}

TEST(a_header_far_down_is_followed_however_it_is_written) {
    SCOPED(buf) rows = {0};
    buf_add_text(&rows, "[['ID*', 'Name']");
    for (int i = 0; i < 200; i++)
        buf_add_text(&rows, ", ['a', 'x']");
    buf_add_text(&rows, ", ['No.', 'id', 'name'], ['1', 'b', 'y']]");
    assert_says("{'id': {'key': true}, 'name': {}}", rows.data, "a|x;b|y; WARNING");
}

TEST(a_mismatch_names_the_column_and_the_headers_found) {
    const char *rows = "[['故障表'], ['单号', '标题', 'Count, all'], " ONE "]";
    assert_says(FAULTS, rows, "MISMATCH the key column \"编号\" (k) is missing");
    assert_says(FAULTS, rows, "in row 2, are \"单号\", \"标题\", \"Count, all\"");
    assert_says(FAULTS, "[['编号'], ['a']]", "the required column \"标题\" or \"Title, long\" (t)");
    assert_says(FAULTS, "[['编号', '标题', '', '编号 ']]", "appears twice, in columns A and D");
    assert_says(FAULTS, "[['说明']]", "leave this sheet out");
    assert_says(FAULTS, "[{'values': ['单号'], 'types': ['text']}]", "fields are \"单号\"");
}

TEST(a_missing_an_empty_and_a_new_column_are_warnings) {
    assert_loads(FAULTS, "[['编号', '标题', '备注'], " ONE "]",
                 "a|x|NULL; WARNING the column \"Count, all\" (n) is missing, so it is NULL"
                 " WARNING not mapped, and kept only in the raw rows: \"备注\"");
    assert_loads(FAULTS, "[" HEADER ", ['a', 'x']]",
                 "a|x|NULL; WARNING the column \"Count, all\" (n) is empty in every row");
    assert_loads(FAULTS, "[]", " WARNING there are no rows of data");
}

TEST(a_row_of_totals_is_loaded_with_a_warning) {
    assert_loads(FAULTS, "[" HEADER ", ['合计：', 'x', '1']]",
                 "合计：|x|1; WARNING row 2 looks like a total, and is read as data");
}

TEST(a_bad_row_names_its_cell_and_the_rest_go_on) {
    assert_says(FAULTS, "[" HEADER ", ['a', 'x', 'many'], " TWO "]",
                "BAD n=many: cell C2 (Count, all) is not a number");
}

TEST(merged_cells_fill_down_through_bad_rows_but_not_across_a_header) {
    const char *columns = "{'k': {'key': true}, 'p': {'fill_down': true}}";
    assert_says(columns, "[['k', 'p'], ['a', '浙'], ['b'], ['', '苏'], ['c'], ['k', 'p'], ['d']]",
                "a|浙;b|浙;BAD k=: cell A4 (k) is empty");
    assert_says(columns, "[['k', 'p'], ['', '苏'], ['c'], ['k', 'p'], ['d']]", ";c|苏;d|NULL;");
}

/* Guessing */

static json_t *guess(const json_t *rows) {
    const struct zone *zone = NULL;
    assert_succeeds(zone = zone_get(SYNC_ZONE, &err));
    return guess_mapping(rows, zone);
}

static void assert_guess(const char *sheet, const char *columns) {
    json_auto_t *rows = raw_rows(sheet);
    json_auto_t *guessed = guess(rows);
    json_auto_t *expected = parse(columns);
    FREED char *got = json_write(json_object_get(guessed, "columns"));
    FREED char *wanted = json_write(expected);
    assert_string_equal(got, wanted);
}

TEST(a_guess_finds_the_header_the_key_and_the_narrowest_types) {
    assert_guess(
        "[['报表'], ['ID', 'Unit Price ($)', '日期', '电话', '', '好', 'n', 'x', 'X'],"
        " ['1', '2', '2026.3.5', '13800138000', '?', '是', '1'],"
        " ['2', '2.5', '20260306', '', '', '否', '0']]",
        "{'sheet_id': {'header': 'ID', 'key': true},"
        " 'unit_price': {'header': 'Unit Price ($)', 'type': 'decimal'},"
        " '日期': {'header': '日期', 'type': 'date'}, '电话': {'header': '电话'},"
        " '好': {'header': '好', 'type': 'boolean'}, 'n': {'header': 'n', 'type': 'integer'}}");
    assert_guess("[['单号'], ['1'], ['1']]", "{'单号': {'header': '单号'}}");
    assert_guess(
        "[{'values': ['a', 'b'], 'types': ['date', 'date']},"
        " {'values': [1772640000000, 1772683200000]}]",
        "{'a': {'header': 'a', 'type': 'date'}, 'b': {'header': 'b', 'type': 'datetime'}}");
    assert_guess("[]", "{}");
}

/* Properties, from a fixed seed */

static int draw(unsigned *seed, int below) {
    return rand_r(seed) % below;
}

/* The same text, now and then in full width or with blanks around it. */
static json_t *retyped(unsigned *seed, const char *text) {
    SCOPED(buf) out = {0};
    bool wide = draw(seed, 3) == 0;
    buf_add_text(&out, draw(seed, 4) ? "" : "\u3000");
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        int code = 0xFEE0 + *c;
        if (wide && *c > ' ' && *c < 0x7F)
            buf_printf(&out, "\xEF%c%c", 0x80 | (code >> 6 & 0x3F), 0x80 | (code & 0x3F));
        else
            buf_add_char(&out, (char)*c);
    }
    buf_add_text(&out, draw(seed, 4) ? "" : " \n");
    return json_text(buf_text(&out));
}

static json_t *sheet_of(const char *header, json_t *row) {
    json_t *rows = raw_rows(header);
    json_push(rows, json_pack("{sO so}", "values", row, "display", row));
    return rows;
}

TEST(any_time_and_any_amount_survive_every_way_of_typing_them) {
    static const char *const times[] = {"%d/%d/%d %d:%02d:%02d", "%d年%d月%d日 %d时%02d分%d秒",
                                        "%d.%02d.%02d  %02d:%02d:%02d", "%d%02d%02d%02d%02d%02d",
                                        "%d-%02d-%02dT%02d:%02d:%02d"};
    static const char *const amounts[] = {"%d%03d.%02d", "¥%d,%03d.%02d00", "%d %03d.%02d 元",
                                          "%d%03d%02d%%", "+%d%03d%02dE-2"};
    json_auto_t *columns = parse("{'t': {" DATETIME "}, 'n': {" DECIMAL ", 'scale': 2}}");
    unsigned seed = 5;
    for (int round = 0; round < 3000; round++) {
        int64_t seconds = (int64_t)draw(&seed, 60000) * 86400 + draw(&seed, 86400);
        struct civil c = civil_from_seconds(seconds);
        int thousands = 1 + draw(&seed, 999), ones = draw(&seed, 1000);
        int cents = draw(&seed, 10) * 10 + 1 + draw(&seed, 9);
        FREED char *time = mem_format(times[draw(&seed, COUNT_OF(times))], c.year, c.month, c.day,
                                      c.hour, c.minute, c.second);
        FREED char *amount =
            mem_format(amounts[draw(&seed, COUNT_OF(amounts))], thousands, ones, cents);
        json_t *row = json_array();
        json_push(row, retyped(&seed, time));
        json_push(row, retyped(&seed, amount));
        json_auto_t *rows = sheet_of("[['t', 'n']]", row);
        FREED char *loaded = load_rows(columns, rows);
        FREED char *expected = mem_format("%s|%d%03d.%02d;", stamp_seconds(seconds * 1000).text,
                                          thousands, ones, cents);
        assert_string_equal(loaded, expected);
    }
}

TEST(whatever_is_typed_the_guessed_mapping_loads_it_and_the_result_loads_as_itself) {
    static const char *const pieces[] = {"2026", "3",  "05",  "12", "000", "/",          "-",
                                         ".",    ",",  ":",   " ",  "年",  "月",         "日",
                                         "点",   "pm", "e",   "%",  "¥",   "(",          ")",
                                         "万",   "是", "mar", "２", "²",   "\U0001F600", "t"};
    unsigned seed = 7;
    int typed = 0;
    for (int round = 0; round < 5000; round++) {
        SCOPED(buf) text = {0};
        for (int count = 1 + draw(&seed, 6); count > 0; count--)
            buf_add_text(&text, pieces[draw(&seed, COUNT_OF(pieces))]);
        json_auto_t *rows = sheet_of("[['c']]", json_pack("[s]", text.data));
        json_auto_t *guessed = guess(rows);
        json_t *columns = json_object_get(guessed, "columns");
        if (!json_get_text(json_object_get(columns, "c"), "type"))
            continue;
        typed++;
        FREED char *loaded = load_rows(columns, rows);
        json_auto_t *again = sheet_of("[['c']]", json_pack("[s%]", loaded, strlen(loaded) - 1));
        FREED char *reloaded = load_rows(columns, again);
        assert_null(strstr(loaded, "BAD"));
        assert_string_equal(reloaded, loaded);
    }
    assert_true(typed > 200);
}
