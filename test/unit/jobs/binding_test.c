#include "jobs/sqltask/binding.h"

#include <inttypes.h>

#include "base/buf.h"
#include "base/json.h"
#include "jobs/sqltask/statement.h"
#include "test/unit/support/test.h"

#define STORED "UPDATE t SET a = ?"
#define ADDED "UPDATE t SET a = a + ?"
#define COMPARED "DELETE FROM t WHERE a = ?"

/* The first value, as "type:value". */
static bool describe(enum binding_target target, const char *sql, const char *json, struct buf *out,
                     tide_error *err) {
    SCOPED(sql_tokens) tokens = {0};
    SCOPED(binding) binding = {0};
    json_auto_t *params = statement_read_json(json, err);
    if (!params || !sql_tokens_read(&tokens, sql, sql_syntax_of(DB_SQLITE, ""), err) ||
        !binding_fill(&binding, &tokens, params, target, err))
        return false;
    struct db_value value = binding.values[0];
    if (value.type == DB_INT)
        buf_printf(out, "int:%" PRId64, value.number);
    else if (value.type == DB_NULL)
        buf_add_text(out, "null");
    else
        buf_printf(out, "%s:%s", value.type == DB_TEXT ? "text" : "decimal", value.text);
    return true;
}

TEST(each_value_is_bound_as_the_type_that_keeps_it_exactly) {
    static const char *const cases[][4] = {
        /* The statement, its parameters, on MySQL, on SQLite. */
        {STORED, "[0.10]", "decimal:0.10", "text:0.10"},
        {STORED, "[9223372036854775807]", "int:9223372036854775807", "int:9223372036854775807"},
        {STORED, "[9999999999999999999]", "decimal:9999999999999999999",
         "text:9999999999999999999"},
        {STORED, "[-1.5E-3]", "decimal:-0.0015", "text:-0.0015"},
        {STORED, "[1.2e+3]", "int:1200", "int:1200"},
        {STORED, "[true]", "int:1", "int:1"},
        {STORED, "[null]", "null", "null"},
        {STORED, "[\"007\"]", "text:007", "text:007"},
        {STORED, "[\" 1.0 \\\" 2.0，\"]", "text: 1.0 \" 2.0，", "text: 1.0 \" 2.0，"},
        {ADDED, "[0.10]", "decimal:0.10", "decimal:0.10"},
        {ADDED, "[\"0.10\"]", "decimal:0.10", "decimal:0.10"},
        {ADDED, "[\"9007199254740993\"]", "int:9007199254740993", "int:9007199254740993"},
        {COMPARED, "[42]", "int:42", "int:42"},
        {COMPARED, "[9007199254740993]", "text:9007199254740993", "int:9007199254740993"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED(buf) on_mysql = {0};
        SCOPED(buf) on_sqlite = {0};
        assert_succeeds(describe(BIND_FOR_MYSQL, cases[i][0], cases[i][1], &on_mysql, &err));
        assert_succeeds(describe(BIND_FOR_SQLITE, cases[i][0], cases[i][1], &on_sqlite, &err));
        assert_string_equal(buf_text(&on_mysql), cases[i][2]);
        assert_string_equal(buf_text(&on_sqlite), cases[i][3]);
    }
}

TEST(parameters_that_would_have_to_be_altered_are_refused) {
    static const char *const cases[][2] = {
        {NULL, "1 placeholder, for 0 parameters"},
        {"[1, 2]", "1 placeholder, for 2 parameters"},
        {"5", "a JSON array"},
        {"[[1]]", "parameter 1: must be a text"},
        {"[{\"decimal\": \"1; 2\"}]", "parameter 1: must be a text"},
        {"[1e400]", "at most 65 digits"},
        {"[1e-31]", "30 after the point"},
        {"[1234567890123456.78]", "SQLite would round it"},
        {"[01]", "not valid JSON"},
        {"[1.]", "not valid JSON"},
        {"[\"a\nb\"]", "not valid JSON"},
        {"[\"\xFF\"]", "not valid JSON"},
        {"[\"\\ud800\"]", "not valid JSON"},
        {"[\"\\u0000\"]", "cannot hold"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED(buf) bound = {0};
        assert_refused(describe(BIND_FOR_SQLITE, ADDED, cases[i][0], &bound, &err), cases[i][1]);
    }
}

TEST(a_decimal_survives_being_written_and_read_again) {
    json_auto_t *read = NULL;
    assert_succeeds(read = statement_read_json("[12345678901234567.890]", &err));
    FREED char *written = json_write(read);
    SCOPED(buf) bound = {0};
    assert_succeeds(describe(BIND_FOR_MYSQL, ADDED, written, &bound, &err));
    assert_string_equal(buf_text(&bound), "decimal:12345678901234567.890");
}

TEST(an_integer_that_mariadb_cannot_list_exactly_is_refused) {
    const char *sql = "DELETE FROM t WHERE a IN (?)", *json = "[123456789012345678901]";
    SCOPED(buf) bound = {0};
    assert_refused(describe(BIND_FOR_MARIADB, sql, json, &bound, &err), "may round");
    assert_succeeds(describe(BIND_FOR_MYSQL, sql, json, &bound, &err));
    assert_string_equal(buf_text(&bound), "text:123456789012345678901");
}
