#include "jobs/sqltask/shape.h"

#include <ctype.h>
#include <sqlite3.h>
#include <string.h>

#include "base/buf.h"
#include "base/random.h"
#include "jobs/sqltask/reach.h"
#include "test/unit/support/test.h"

#define MYSQL(mode) sql_syntax_of(DB_MYSQL, mode)
#define SQLITE sql_syntax_of(DB_SQLITE, "")

static bool passes(struct sql_syntax syntax, const char *sql, tide_error *err) {
    SCOPED(sql_tokens) tokens = {0};
    if (sql_tokens_read(&tokens, sql, syntax, err) && shape_check(&tokens, syntax.dialect, err))
        return true;
    assert_int_equal(err->code, TIDE_INVALID);
    return false;
}

static void read_mysql(struct sql_tokens *tokens, const char *sql) {
    assert_succeeds(sql_tokens_read(tokens, sql, MYSQL(""), &err));
}

TEST(one_statement_that_changes_rows_passes_on_both_dialects) {
    static const char *const good[] = {
        "insert into t values (1);",
        "/* DROP; */ UPDATE t SET a = '; DROP TABLE t' -- ; COMMIT",
        "\n\tDeLeTe FROM t; -- done",
        "REPLACE INTO t (outfile_name, load_file) VALUES ('INTO OUTFILE ''x''', ?)",
        "WITH a (n) AS (SELECT 1), `b;` AS (SELECT (2)) DELETE FROM t WHERE n IN (SELECT n FROM a)",
        "INSERT INTO zipfile (名称) VALUES ('；')",
    };
    for (size_t i = 0; i < COUNT_OF(good); i++) {
        assert_succeeds(passes(MYSQL(""), good[i], &err));
        assert_succeeds(passes(SQLITE, good[i], &err));
    }
}

TEST(any_other_statement_is_refused_on_both_dialects) {
    static const char *const cases[][2] = {
        {"", "no statement"},
        {"-- UPDATE t SET a = 1", "no statement"},
        {"WITH a AS (DELETE FROM t)", "no statement"},
        {"/* UPDATE */ dRoP TABLE t", "not dRoP"},
        {"TRUNCATE t", "not TRUNCATE"},
        {"COMMIT", "not COMMIT"},
        {"SET autocommit = 1", "not SET"},
        {"CALL p()", "not CALL"},
        {"LOAD DATA INFILE 'a' REPLACE INTO TABLE t", "not LOAD"},
        {"ATTACH 'a' AS b", "not ATTACH"},
        {"VACUUM INTO 'a'", "not VACUUM"},
        {"`update` t", "not `update`"},
        {"UP/**/DATE t SET a = 1", "not UP"},
        {"WITH replace AS (SELECT 1) SELECT replace('a', 'b', 'c')", "not SELECT"},
        {"DELETE FROM t; COMMIT", "several"},
        {"DELETE FROM t -- '\n; DROP TABLE t -- '", "several"},
        {"DELETE FROM t /* /* */ ; DROP TABLE t /* */", "several"},
        {"DELETE FROM t /* WHERE id = 1", "not closed"},
        {"DELETE FROM t WHERE a = 'b", "not closed"},
        {"DELETE FROM t WHERE a = ?1", "plain ?"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_refused(passes(MYSQL(""), cases[i][0], &err), cases[i][1]);
        assert_refused(passes(SQLITE, cases[i][0], &err), cases[i][1]);
    }
}

TEST(mysql_file_access_and_executable_comments_are_refused) {
    static const char *const cases[][2] = {
        {"INSERT INTO t SELECT 1 INTO/**/OutFile'a'", "OutFile is file access"},
        {"INSERT INTO t SELECT 1e0INTO DUMPFILE \"a\"", "DUMPFILE is file access"},
        {"UPDATE t SET a = `load_file` # c\n ('a')", "file access"},
        {"UPDATE t SET a = 1--LOAD_FILE('a')", "file access"},
        {"UPDATE t SET a = 1 /*!50000 , b = 2 */", "may execute"},
        {"/*M! DROP TABLE t */ UPDATE t SET a = 1", "may execute"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(passes(MYSQL(""), cases[i][0], &err), cases[i][1]);
}

TEST(sqlite_file_access_and_named_placeholders_are_refused) {
    static const char *const cases[][2] = {
        {"UPDATE t SET a = [ReadFile]('a')", "file access"},
        {"UPDATE t SET a = \"load_extension\" ('a')", "file access"},
        {"UPDATE 'sqlite_dbpage' SET data = ?", "file access"},
        {"UPDATE t SET a = $b(') ; DROP TABLE t --')", "plain ?"},
        {"UPDATE t SET a = :b", "plain ?"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(passes(SQLITE, cases[i][0], &err), cases[i][1]);
}

TEST(a_string_ends_where_the_servers_mode_says) {
    const char *single = "UPDATE t SET a = '\\'; DROP TABLE t -- '";
    assert_succeeds(passes(MYSQL("ANSI_QUOTES"), single, &err));
    assert_refused(passes(MYSQL("NO_BACKSLASH_ESCAPES"), single, &err), "several");
    assert_refused(passes(SQLITE, single, &err), "several");
    const char *doubled = "UPDATE t SET a = \"\\\"; DROP TABLE t -- \"";
    assert_succeeds(passes(MYSQL(""), doubled, &err));
    assert_refused(passes(MYSQL("ANSI_QUOTES"), doubled, &err), "several");
}

TEST(only_an_insert_of_one_row_is_a_single_insert) {
    static const struct {
        const char *sql;
        bool is_single;
    } cases[] = {
        {"INSERT INTO t (a, b) VALUES (?, '), (')", true},
        {"INSERT t VALUE ((SELECT 1), 2) RETURNING a, b", true},
        {"INSERT INTO t SET a = 1, value = 2, b = 3", true},
        {"INSERT INTO t VALUES (1), (2)", false},
        {"INSERT INTO t VALUES ROW(1), ROW(2)", false},
        {"INSERT INTO t SELECT 1", false},
        {"INSERT INTO value (SELECT a FROM u)", false},
        {"INSERT INTO t VALUES (1) UNION VALUES (2)", false},
        {"INSERT INTO t VALUES (1) ON DUPLICATE KEY UPDATE b = 2", false},
        {"INSERT INTO t VALUES (1) ON CONFLICT (a) DO UPDATE SET b = 2", false},
        {"UPDATE t SET a = 1", false},
        {"REPLACE INTO t VALUES (1)", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED(sql_tokens) tokens = {0};
        read_mysql(&tokens, cases[i].sql);
        if (shape_is_single_insert(&tokens) != cases[i].is_single)
            fail_msg("%s", cases[i].sql);
    }
}

TEST(each_placeholder_knows_what_its_value_is_for) {
    static const char *const cases[][2] = {
        {"UPDATE t SET a = ?, b = b + ?, c = (?) * 2, d = ABS(?) WHERE t.e >= ? AND f - 1 = ?",
         "saaoco"},
        {"DELETE FROM t WHERE a NOT IN (?, ?) AND b BETWEEN ? AND ? LIMIT ?", "llllo"},
        {"INSERT INTO t VALUES (?, '?', -?), (?, IF(a = ?, ?, 0)) ON DUPLICATE KEY UPDATE a = ?",
         "sascos"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED(sql_tokens) tokens = {0};
        SCOPED(buf) letters = {0};
        size_t count = 0;
        read_mysql(&tokens, cases[i][0]);
        FREED enum shape_place *places = shape_places(&tokens, &count);
        for (size_t j = 0; j < count; j++)
            buf_add_char(&letters, "oscla"[places[j]]);
        assert_string_equal(buf_text(&letters), cases[i][1]);
    }
}

TEST(every_table_that_may_be_written_is_found) {
    static const char *const cases[][2] = {
        {"INSERT LOW_PRIORITY IGNORE a SELECT * FROM b", "a "},
        {"REPLACE INTO `s`.`a``b` (c) VALUES (f(1))", "s.a`b f() "},
        {"UPDATE IGNORE a x, s.2b JOIN (c, d) ON x.set = 1e0JOIN e SET n = 1, m = 2",
         "a s.2b c d e JOIN() "},
        {"UPDATE a USE INDEX FOR ORDER BY (i), {OJ b LEFT JOIN c ON 1} SET n = 1", "a b c BY() "},
        {"UPDATE a, (SELECT 1 FROM b) x SET n = (SELECT 1 FROM c)", "a "},
        {"DELETE x FROM a x STRAIGHT_JOIN b WHERE n IN (SELECT 1 FROM c)", "a b "},
        {"DELETE FROM x USING a x, b ORDER BY n, m", "x a b "},
        {"BEGIN SET n = 1; INSERT INTO a SET n = 1; CALL s.p; DELETE FROM b; END", "a b s.p() "},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED(sql_tokens) tokens = {0};
        SCOPED(reach) reach = {0};
        SCOPED(buf) found = {0};
        read_mysql(&tokens, cases[i][0]);
        reach_add_statements(&reach, &tokens);
        for (const struct reached *each = reach.all; each < reach.all + reach.count; each++)
            buf_printf(&found, "%s%s%s%s ", each->schema ? each->schema : "",
                       each->schema ? "." : "", each->name, each->writes ? "" : "()");
        assert_string_equal(buf_text(&found), cases[i][1]);
    }
}

/* Properties */

static size_t random_below(struct random *random, size_t limit) {
    return (size_t)random_between(random, 0, (int64_t)limit - 1);
}

#define PICK(random, list) (list)[random_below(random, COUNT_OF(list))]

/* The same words, in any letter case, with any blanks and comments between them. */
static char *disguise(const char *sql, struct random *random) {
    static const char *const gaps[] = {
        " ", "\r\n\t", "/**/", "/* ' ; */", " -- \"; /*\n", "/***/", "/*UPDATE `*/", "/*/ -- */"};
    struct buf text = {0};
    for (buf_add_text(&text, PICK(random, gaps)); *sql; sql++) {
        if (*sql == ' ')
            buf_add_text(&text, PICK(random, gaps));
        else
            buf_add_char(&text, (char)(random_below(random, 2) ? tolower(*sql) : *sql));
    }
    return buf_take(&text);
}

TEST(no_disguise_changes_the_verdict) {
    static const struct verdict {
        const char *sql;
        bool passes;
    } verdicts[] = {
        {"UPDATE T SET A = ';' WHERE B = ? ; ", true},
        {"WITH A AS ( SELECT 1 ) DELETE FROM T", true},
        {"WITH A AS ( SELECT 1 ) SELECT 1 FOR UPDATE", false},
        {"CREATE OR REPLACE TABLE T ( A INT )", false},
        {"INSERT INTO T VALUES ( '''' ) ; COMMIT", false},
        {"UPDATE T SET A = LOAD_FILE ( ? ) , B = READFILE ( ? )", false},
    };
    const struct sql_syntax syntaxes[] = {SQLITE, MYSQL(""), MYSQL("ANSI_QUOTES"),
                                          MYSQL("NO_BACKSLASH_ESCAPES")};
    struct random random = {1};
    for (int i = 0; i < 20000; i++) {
        struct verdict verdict = PICK(&random, verdicts);
        FREED char *sql = disguise(verdict.sql, &random);
        tide_error err;
        if (passes(PICK(&random, syntaxes), sql, &err) != verdict.passes)
            fail_msg("%s", sql);
    }
}

/* SQLite's own lexer is the judge of where a statement ends. Under the sanitizers this also shows
 * that no jumble of tokens leads a walk past an edge. */
TEST(whatever_passes_is_one_statement_to_sqlite_too) {
    static const char *const pieces[] = {
        "'",  "\"", "`",      "[",        "]",    "\\",       ";",     "--",    "/*",     "*/",
        "\n", " ",  "(",      ")",        ",",    ".",        "?",     "=",     "1e",     " a ",
        "{",  "+",  " JOIN ", " UPDATE ", " IN ", " VALUES ", " NOT ", " AND ", " CALL ", " FROM "};
    struct random random = {2};
    int passed = 0;
    for (int i = 0; i < 50000; i++) {
        SCOPED(buf) sql = {0};
        buf_add_text(&sql, "DELETE ");
        for (uint64_t left = random_below(&random, 12); left > 0; left--)
            buf_add_text(&sql, PICK(&random, pieces));
        SCOPED(sql_tokens) tokens = {0};
        SCOPED(reach) reach = {0};
        tide_error err;
        size_t count = 0;
        bool is_read = sql_tokens_read(&tokens, sql.data, SQLITE, &err);
        reach_add_statements(&reach, &tokens);
        free(shape_places(&tokens, &count));
        if (!is_read || !shape_check(&tokens, DB_SQLITE, &err))
            continue;
        passed++;
        const struct sql_token *last = &tokens.first[tokens.count - 1];
        for (size_t length = (size_t)(last->text - sql.data); length > 0; length--) {
            buf_truncate(&sql, length);
            assert_false(sqlite3_complete(sql.data));
        }
    }
    assert_true(passed > 5000);
}
