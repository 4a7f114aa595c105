#include <string.h>

#include "base/field_parse.h"
#include "base/json.h"
#include "test/unit/support/test.h"

struct item {
    const char *id, *key;
};

struct sample {
    const char *folder;
    int64_t days;
    bool force;
    enum { SLOW, QUICK } mode;
    tide_time from;
    tide_texts ids;
    json_t *extra;
    tide_list items;
    struct item first;
    tide_list named;
    tide_texts argv;
};

static const tide_field item_fields[] = {
    {TIDE_FIELD(struct item, id), .format = TIDE_ID, .fallback = "1"},
    {TIDE_FIELD(struct item, key), .format = TIDE_SECRET, .max = 20},
    {0},
};

static const tide_field sample_fields[] = {
    {TIDE_FIELD(struct sample, folder), .format = TIDE_PATH, .fallback = "data"},
    {TIDE_FIELD(struct sample, days), .fallback = "30", .min = 1, .max = 3650},
    {TIDE_FIELD(struct sample, force)},
    {TIDE_FIELD(struct sample, mode), .choices = (const char *const[]){"slow", "quick", NULL}},
    {TIDE_FIELD_AS(struct sample, from, "startTime")},
    {TIDE_FIELD(struct sample, ids), .format = TIDE_ID, .max = 3},
    {TIDE_FIELD(struct sample, extra)},
    {TIDE_FIELD(struct sample, items), .table = TIDE_TABLE(struct item, item_fields)},
    {TIDE_SECTION_FIELD(struct sample, first, item_fields)},
    {TIDE_FIELD(struct sample, named), .keyed_by = "id", .max = 2,
     .table = TIDE_TABLE(struct item, item_fields)},
    {TIDE_FIELD(struct sample, argv), .format = TIDE_ARGV},
    {0},
};

static struct sample *parse(const char *text, tide_error *err) {
    json_auto_t *object = json_read_typed(text, strlen(text), err);
    assert_non_null(object);
    struct field_context context = {zone_get("Asia/Shanghai", err), "/etc"};
    return field_parse((tide_table)TIDE_TABLE(struct sample, sample_fields), object, &context, err);
}

TEST(what_is_absent_null_or_left_empty_takes_its_default) {
    FIELDS struct sample *sample = NULL;
    assert_succeeds(sample = parse("{\"days\": \"\", \"folder\": null}", &err));
    assert_string_equal(sample->folder, "/etc/data");
    assert_int_equal(sample->days, 30);
    assert_string_equal(sample->first.id, "1");
    assert_true(!sample->from.given && !sample->extra && sample->ids.count == 0);
}

TEST(values_are_taken_as_people_type_them) {
    FIELDS struct sample *sample = NULL;
    assert_succeeds(sample = parse("{\"days\": \" 60 \", \"force\": \"Yes\", \"mode\": \"QUICK\","
                                   " \"startTime\": \"1970/1/1 8:01\", \"ids\": \"1001, 1002\","
                                   " \"extra\": \"{\\\"a\\\": 1}\", \"items\": [{}, {\"id\": 7}]}",
                                   &err));
    assert_true(sample->days == 60 && sample->force && sample->mode == QUICK);
    assert_int_equal(sample->from.ms, 60000);
    assert_string_equal(sample->ids.items[1], "1002");
    assert_int_equal(json_object_size(sample->extra), 1);
    assert_string_equal(((const struct item *)sample->items.items)[1].id, "7");
}

TEST(an_error_starts_with_the_path_of_the_value) {
    assert_refused(parse("{\"days\": 0}", &err), "days: must be from 1 to 3650, not 0");
    assert_refused(parse("{\"days\": 1.5}", &err), "days: must be a whole number");
    assert_refused(parse("{\"mode\": \"fast\"}", &err), "mode: must be one of slow, quick");
    assert_refused(parse("{\"ids\": [1, 2, 3, 4]}", &err), "ids: has more than 3 items");
    assert_refused(parse("{\"starttime\": 1}", &err), "did you mean \"startTime\"?");
    assert_refused(parse("{\"items\": [{}, {\"id\": -1}]}", &err), "items[1].id: must be an id");
    assert_refused(parse("{\"first\": {\"kye\": 1}}", &err), "first.kye: unknown key");
}

TEST(an_error_never_shows_a_secret) {
    const char *wrong[] = {"{\"first\": {\"key\": [\"hush\"]}}", "{\"items\": {\"key\": \"hush\"}}",
                           "{\"first\": \"hush\"}",
                           "{\"first\": {\"key\": \"hush hush hush hush hush\"}}"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        tide_error err;
        assert_null(parse(wrong[i], &err));
        assert_null(strstr(err.text, "hush"));
    }
}

TEST(the_keys_of_a_map_fill_a_field_of_its_entries_in_order) {
    FIELDS struct sample *sample = NULL;
    assert_succeeds(sample = parse("{\"named\": {\"9\": {\"key\": \"k\"}, \"3\": null}}", &err));
    const struct item *items = sample->named.items;
    assert_int_equal(sample->named.count, 2);
    assert_string_equal(items[0].id, "9");
    assert_string_equal(items[0].key, "k");
    assert_string_equal(items[1].id, "3");
    assert_null(items[1].key);
}

TEST(an_error_in_a_map_names_the_entry) {
    assert_refused(parse("{\"named\": [{}]}", &err), "named: must hold names");
    assert_refused(parse("{\"named\": {\"1\": 5}}", &err), "named.1: must hold keys and values");
    assert_refused(parse("{\"named\": {\"1\": {\"id\": 2}}}", &err), "named.1: its key is its id");
    assert_refused(parse("{\"named\": {\"1\": {}, \"2\": {\"kye\": 1}}}", &err),
                   "named.2.kye: unknown key");
    assert_refused(parse("{\"named\": {\"x\": {}}}", &err), "named.x.id: must be an id");
    assert_refused(parse("{\"named\": {\"1\": {}, \"2\": {}, \"3\": {}}}", &err), "more than 2");
}

TEST(arguments_are_never_split_or_trimmed) {
    FIELDS struct sample *sample = NULL;
    assert_succeeds(sample = parse("{\"argv\": [\" a,b \", \"\"]}", &err));
    assert_string_equal(sample->argv.items[0], " a,b ");
    assert_string_equal(sample->argv.items[1], "");
    assert_null(sample->argv.items[2]);
    assert_refused(parse("{\"argv\": \"a,b\"}", &err), "argv: must be a list");
    assert_refused(parse("{\"argv\": \"a b\"}", &err), "argv: must be a list");
}
