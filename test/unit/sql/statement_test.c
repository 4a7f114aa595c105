#include <string.h>

#include "sql/statements.h"
#include "test/unit/sql/fixture.h"

#define SOME_MS INT64_C(1792339200123) /* 2026-10-18 16:00:00.123 UTC */

static void create_things(struct db *db) {
    run(db, "CREATE TABLE thing (id {id}, note {text}, day {time}, moment {time_ms}, "
            "price {money}) {table}");
}

DB_TEST(every_type_reads_back_as_it_was_written) {
    const char *note = "订单 🧾 'it''s' \\ ? {text}";
    create_things(f->db);
    assert_succeeds(db_exec(f->db, "INSERT INTO thing VALUES (?, ?, ?, ?, ?)",
                            DB_ARGS(db_int(INT64_MAX), db_text(note), db_seconds(SOME_MS + 800),
                                    db_millis(SOME_MS), db_text("9999999999999999.10")),
                            &err) == 1);
    SCOPED(db_rows) *rows = first_row(f->db, "SELECT * FROM thing");
    assert_int_equal(db_get_int(rows, 0), INT64_MAX);
    assert_string_equal(db_get_text(rows, 0), "9223372036854775807");
    assert_string_equal(db_get_text(rows, 1), note);
    assert_string_equal(db_get_text(rows, 2), "2026-10-18 16:00:00");
    assert_int_equal(db_get_ms(rows, 2), SOME_MS - 123);
    assert_string_equal(db_get_text(rows, 3), "2026-10-18 16:00:00.123");
    assert_int_equal(db_get_ms(rows, 3), SOME_MS);
    assert_string_equal(db_get_text(rows, 4), "9999999999999999.10");
    assert_int_equal(db_get_int(rows, 4), 9999999999999999);
    assert_false(db_next(rows));
    assert_false(db_next(rows));
}

DB_TEST(null_is_not_the_empty_text) {
    create_things(f->db);
    assert_succeeds(db_exec(f->db, "INSERT INTO thing VALUES (1, ?, ?, ?, ?)",
                            DB_ARGS(db_text(""), db_seconds(NEVER_MS), db_null(), db_text(NULL)),
                            &err) == 1);
    SCOPED(db_rows) *rows = first_row(f->db, "SELECT note, day, price FROM thing");
    assert_false(db_is_null(rows, 0));
    assert_string_equal(db_get_text(rows, 0), "");
    assert_true(db_is_null(rows, 1));
    assert_int_equal(db_get_ms(rows, 1), NEVER_MS);
    assert_null(db_get_text(rows, 2));
    assert_int_equal(db_get_int(rows, 2), 0);
    assert_int_equal(number(f->db, "SELECT id FROM thing WHERE id = 2"), 0);
}

DB_TEST(text_of_any_length_reads_back_whole) {
    static const size_t lengths[] = {254, 255, 256, 257, 65535, 65536, 1 << 20, 3};
    create_things(f->db);
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        FREED char *note = memset(mem_alloc(lengths[i] + 1), 'x', lengths[i]);
        assert_succeeds(db_exec(f->db, "INSERT INTO thing (id, note) VALUES (?, ?)",
                                DB_ARGS(db_int((int64_t)i), db_text(note)), &err) == 1);
    }
    SCOPED(db_rows) *rows = first_row(f->db, "SELECT note, id FROM thing ORDER BY id");
    assert_int_equal(db_rows_count(rows), COUNT_OF(lengths));
    do
        assert_int_equal(strspn(db_get_text(rows, 0), "x"), lengths[db_get_int(rows, 1)]);
    while (db_next(rows));
}

DB_TEST(keys_that_differ_in_any_byte_are_different) {
    static const char *const keys[] = {
        "a", "A", "a ", "á", "🧾", "🧮", "3316520000000000001", "3316520000000000002"};
    run(f->db, "CREATE TABLE name (k VARCHAR(32) PRIMARY KEY) {table}");
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        assert_succeeds(
            db_exec(f->db, "INSERT INTO name VALUES (?)", DB_ARGS(db_text(keys[i])), &err) == 1);
    assert_int_equal(number(f->db, "SELECT COUNT(*) FROM name WHERE k LIKE 'A%'"), 1);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        assert_succeeds(
            db_exec(f->db, "DELETE FROM name WHERE k = ?", DB_ARGS(db_text(keys[i])), &err) == 1);
}

DB_TEST(a_duplicate_key_is_a_conflict_that_names_the_database) {
    run(f->db, "CREATE TABLE pair (id {id}, k VARCHAR(8) NOT NULL UNIQUE) {table}");
    run(f->db, "INSERT INTO pair VALUES (1, 'a')");
    const char *name = db_pool_name(f->pool);
    assert_fails_as(try_run(f->db, "INSERT INTO pair VALUES (1, 'b')", &err), TIDE_CONFLICT, name);
    assert_fails_as(try_run(f->db, "INSERT INTO pair VALUES (2, 'a')", &err), TIDE_CONFLICT, name);
    assert_fails_as(try_run(f->db, "INSERT INTO pair VALUES (2, NULL)", &err), TIDE_FAILED, name);
}

DB_TEST(a_statement_counts_the_rows_it_matched) {
    create_counters(f->db);
    assert_int_equal(run(f->db, "UPDATE counter SET n = 0"), 2);
    assert_int_equal(run(f->db, "SELECT * FROM counter"), 0);
    assert_int_equal(run(f->db, "CREATE TABLE other (id {id}) {table}"), 0);
    assert_int_equal(run(f->db, "DELETE FROM counter WHERE id = 3"), 0);
}

DB_TEST(a_serial_is_never_used_again) {
    run(f->db, "CREATE TABLE event (id {serial}, n INTEGER) {table}");
    run(f->db, "INSERT INTO event (n) VALUES (1)");
    run(f->db, "DELETE FROM event");
    run(f->db, "INSERT INTO event (n) VALUES (2)");
    assert_int_equal(number(f->db, "SELECT id FROM event"), 2);
}

DB_TEST(a_mistaken_statement_is_refused_and_the_connection_goes_on) {
    create_counters(f->db);
    assert_refused(db_query(f->db, "SELECT ?, ?", DB_ARGS(db_int(1)), &err), "1 values for 2");
    assert_refused(db_query(f->db, "SELECT 1", DB_ARGS(db_int(1)), &err), "1 values for 0");
    assert_refused(db_query(f->db, "SELECT ?", DB_ARGS(db_millis(INT64_MIN)), &err), "years");
    assert_fails_as(try_run(f->db, "SELECT * FROM absent", &err), TIDE_FAILED, "absent");
    assert_refused(try_run(f->db, "DELETE FROM counter; SELECT 1", &err), "SELECT 1");
    assert_int_equal(number(f->db, "SELECT COUNT(*) FROM counter"), 2);
}

DB_TEST(the_statement_cache_is_bounded_and_keeps_what_is_in_use) {
    tide_error err;
    const struct statement *favourite = statements_get(f->db, "SELECT -1", false, &err);
    for (int i = 0; i < 3 * MOST_STATEMENTS; i++) {
        FREED char *sql = mem_format("SELECT %d", i);
        assert_int_equal(number(f->db, sql), i);
        assert_ptr_equal(statements_get(f->db, "SELECT -1", false, &err), favourite);
    }
    assert_int_equal(HASH_COUNT(f->db->statements), MOST_STATEMENTS);
}

DB_TEST(a_cached_statement_survives_a_new_column) {
    create_counters(f->db);
    assert_int_equal(number(f->db, "SELECT MAX(id) FROM counter"), 2);
    run(f->db, "ALTER TABLE counter ADD COLUMN note {text}");
    assert_int_equal(number(f->db, "SELECT MAX(id) FROM counter"), 2);
}

DB_TEST(a_result_over_the_limit_is_refused) {
    enum { NOTE_BYTES = 1 << 20 };
    FREED char *note = memset(mem_alloc(NOTE_BYTES + 1), 'x', NOTE_BYTES);
    create_counters(f->db);
    SCOPED(db) *db = acquire(f->pool, NULL);
    const char *sql = "SELECT ? FROM counter a, counter b, counter c, counter d, counter e, "
                      "counter f, counter g";
    assert_fails_as(db_query(db, sql, DB_ARGS(db_text(note)), &err), TIDE_TOO_LARGE, "64 MiB");
}

DB_TEST(the_shared_clock_is_in_utc) {
    int64_t before_ms = clock_wall_ms(clock_system());
    int64_t now_ms = 0;
    assert_succeeds(db_now_ms(f->db, &now_ms, &err));
    assert_in_range(now_ms, before_ms - MINUTE_MS, before_ms + MINUTE_MS);
}

TEST(placeholders_fill_an_in_list) {
    FREED char *three = db_placeholders(3);
    assert_string_equal(three, "?, ?, ?");
}
