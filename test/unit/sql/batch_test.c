
#include "base/random.h"
#include "base/text.h"
#include "sql/statements.h"
#include "test/unit/sql/fixture.h"

#define COLUMNS "id, note, n, moment"
enum { WIDTH = 4, LONGEST_NOTE = 64 << 10 };

static void create_items(struct db *db) {
    run(db, "CREATE TABLE item (id {id}, note {text}, n BIGINT, moment {time_ms}) {table}");
}

/* Notes are tails of this, so that they need no memory of their own. */
static const char *note_of_length(int64_t length) {
    static char longest[LONGEST_NOTE + 1];
    for (size_t i = 0; !longest[LONGEST_NOTE - 1]; i++)
        longest[i] = (char)('a' + i % 26);
    return longest + LONGEST_NOTE - length;
}

static struct db_value *random_rows(struct random *random, size_t count) {
    struct db_value *values = mem_array(count * WIDTH, sizeof *values);
    for (size_t i = 0; i < count; i++) {
        struct db_value *row = &values[i * WIDTH];
        bool is_long = random_between(random, 0, 20) == 0;
        row[0] = db_int(INT64_MAX - (int64_t)i); /* A double could not tell these apart. */
        row[1] = db_text(note_of_length(random_between(random, 0, is_long ? LONGEST_NOTE : 9)));
        row[2] = db_int((int64_t)random_next(random) >> random_between(random, 0, 63));
        row[3] = db_millis(random_between(random, 0, 20000 * DAY_MS));
        for (int column = 1; column < WIDTH; column++)
            if (random_between(random, 0, 3) == 0)
                row[column] = db_null();
    }
    return values;
}

static void assert_items_are(struct db *db, const struct db_value *values, size_t count) {
    SCOPED(db_rows) *rows = NULL;
    assert_succeeds(
        rows = db_query(db, "SELECT " COLUMNS " FROM item ORDER BY id DESC", DB_NO_ARGS, &err));
    assert_int_equal(db_rows_count(rows), count);
    for (const struct db_value *row = values; db_next(rows); row += WIDTH) {
        for (int column = 0; column < WIDTH; column++)
            assert_int_equal(db_is_null(rows, column), row[column].type == DB_NULL);
        assert_int_equal(db_get_int(rows, 0), row[0].number);
        assert_true(text_equal(db_get_text(rows, 1), row[1].text));
        assert_int_equal(db_get_int(rows, 2), row[2].number);
        assert_int_equal(db_get_ms(rows, 3), row[3].type == DB_NULL ? NEVER_MS : row[3].number);
    }
}

static void insert_then_update(struct db *db, const struct db_value *first,
                               const struct db_value *second, size_t count) {
    assert_succeeds(db_begin(db, &err));
    assert_succeeds(
        db_insert_rows(db, "item", COLUMNS, (struct db_args){first, count * WIDTH}, &err));
    assert_items_are(db, first, count);
    assert_succeeds(
        db_update_rows(db, "item", COLUMNS, (struct db_args){second, count * WIDTH}, &err));
    assert_items_are(db, second, count);
    db_rollback(db);
}

DB_TEST(batches_of_any_size_store_every_value_with_few_statements) {
    static const size_t counts[] = {0, 1, 2, 3, 4, 5, 15, 16, 17, 63, 64, 85, 255, 256, 257, 999};
    struct random random = {1};
    create_items(f->db);
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        FREED struct db_value *first = random_rows(&random, counts[i]);
        FREED struct db_value *second = random_rows(&random, counts[i]);
        insert_then_update(f->db, first, second, counts[i]);
    }
    assert_in_range(HASH_COUNT(f->db->statements), 1, 12);
}

DB_TEST(a_batch_may_be_larger_than_a_packet) {
    enum { COUNT = 300 };
    struct random random = {2};
    create_items(f->db);
    FREED struct db_value *values = random_rows(&random, COUNT);
    for (size_t i = 0; i < COUNT; i++)
        values[i * WIDTH + 1] = db_text(note_of_length(LONGEST_NOTE));
    insert_then_update(f->db, values, values, COUNT);
}

DB_TEST(an_update_touches_only_its_keys_and_the_last_of_equal_keys_wins) {
    run(f->db, "CREATE TABLE tag (k VARCHAR(8) PRIMARY KEY, price {money}) {table}");
    run(f->db, "INSERT INTO tag VALUES ('a', '1.00'), ('A', '2.00'), ('b', '3.00')");
    assert_succeeds(db_update_rows(f->db, "tag", "k,price",
                                   DB_ARGS(db_text("a"), db_text("4.00"), db_text("absent"),
                                           db_text("5.00"), db_text("b"), db_null(), db_text("a"),
                                           db_text("9999999999999999.01")),
                                   &err));
    SCOPED(db_rows) *rows = first_row(f->db, "SELECT price FROM tag ORDER BY k");
    assert_int_equal(db_rows_count(rows), 3);
    assert_string_equal(db_get_text(rows, 0), "2.00");
    assert_true(db_next(rows));
    assert_string_equal(db_get_text(rows, 0), "9999999999999999.01");
    assert_true(db_next(rows));
    assert_true(db_is_null(rows, 0));
}

DB_TEST(a_batch_that_is_ragged_or_repeats_a_key_spoils_its_transaction) {
    create_counters(f->db);
    assert_succeeds(db_begin(f->db, &err));
    assert_refused(db_insert_rows(f->db, "counter", "id, n", DB_ARGS(db_int(3)), &err), "whole");
    assert_true(db_is_spoiled(f->db));
    db_rollback(f->db);
    assert_succeeds(db_begin(f->db, &err));
    assert_fails_as(db_insert_rows(f->db, "counter", "id, n",
                                   DB_ARGS(db_int(3), db_int(0), db_int(1), db_int(0)), &err),
                    TIDE_CONFLICT, "database");
    assert_refused(db_commit(f->db, &err), "already failed");
    assert_int_equal(number(f->db, "SELECT COUNT(*) FROM counter"), 2);
}

MYSQL_TEST(an_update_finds_its_rows_by_the_index) {
    enum { COUNT = 2000, UPDATED = 100 };
    struct random random = {3};
    create_items(f->db);
    FREED struct db_value *values = random_rows(&random, COUNT);
    assert_succeeds(
        db_insert_rows(f->db, "item", COLUMNS, (struct db_args){values, COUNT * WIDTH}, &err));
    run(f->db, "FLUSH STATUS");
    assert_succeeds(
        db_update_rows(f->db, "item", COLUMNS, (struct db_args){values, UPDATED * WIDTH}, &err));
    SCOPED(db_rows) *reads = first_row(f->db, "SHOW SESSION STATUS LIKE 'Handler_read%'");
    int64_t total = db_get_int(reads, 1);
    while (db_next(reads))
        total += db_get_int(reads, 1);
    assert_in_range(total, UPDATED, COUNT - 1);
}
