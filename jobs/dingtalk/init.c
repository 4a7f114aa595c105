#include "jobs/dingtalk/init.h"

#include <string.h>

#include "base/buf.h"
#include "base/json.h"
#include "base/text.h"
#include "conf/yaml_write.h"
#include "jobs/dingtalk/guess.h"
#include "jobs/dingtalk/source.h"

/* Calls come out of a small monthly quota, and an AI table gives 100 rows for one. */
enum { SAMPLE_ROWS = 500, SAMPLE_SHEETS = 20 };

#define INPUT(member) TIDE_FIELD(struct init_input, member)
const tide_field init_fields[] = {
    {INPUT(url), .required = true, .help = "The document's link as pasted, or its id"},
    {INPUT(name), .fallback = "sheet", .max = 40, .help = "What to call the sync"},
    {INPUT(sheets), .format = TIDE_WHOLE, .max = SAMPLE_SHEETS,
     .help = "The sheets to look at (default: all)"},
    {0},
};

static bool keep_row(UNUSED int64_t number, json_t *raw, void *rows, UNUSED tide_error *err) {
    json_push(rows, json_deep_copy(raw));
    return true;
}

/* What guess_mapping gives, with the sheet's `name` and the `size` of its sample. */
static json_t *guess_sheet(struct source *source, const struct source_sheet *sheet,
                           tide_error *err) {
    json_auto_t *rows = json_array();
    const struct zone *zone = zone_get(SYNC_ZONE, err);
    if (!zone || !source_read(source, sheet, keep_row, rows, err))
        return NULL;
    json_t *guess = guess_mapping(rows, zone);
    size_t cells = json_array_size(rows) * json_object_size(json_object_get(guess, "columns"));
    json_put(guess, "name", json_text(sheet->name));
    json_put(guess, "size", json_integer((json_int_t)cells));
    return guess;
}

static json_int_t size_of(const json_t *guess) {
    return json_integer_value(json_object_get(guess, "size"));
}

/* The sheet that holds the most, and not a cover or a legend that happens to come first. */
static json_t *choose_model(const json_t *guesses) {
    json_t *model = NULL;
    for (size_t i = 0; i < json_array_size(guesses); i++)
        if (size_of(json_array_get(guesses, i)) > size_of(model))
            model = json_array_get(guesses, i);
    return model;
}

/* Widens the model to every sheet that has its columns. Returns their names; or NULL if `all` the
 * document's sheets were looked at, and none need be left out. */
static json_t *gather_sheets(json_t *model, const json_t *guesses, bool all) {
    json_auto_t *names = json_array();
    json_t *notes = json_object_get(model, "notes");
    for (size_t i = 0; i < json_array_size(guesses); i++) {
        const json_t *guess = json_array_get(guesses, i);
        const char *name = json_get_text(guess, "name");
        if (guess == model || guess_widen(model, guess)) {
            json_push(names, json_text(name));
        } else if (size_of(guess) > 0) {
            json_push(notes,
                      json_sprintf("the sheet \"%s\" has other columns, and is left out", name));
            all = false;
        }
    }
    return all ? NULL : TAKE(names);
}

/* A note may quote a sheet, whose text must not find a way out of the comment. */
static void add_comment(struct buf *out, const char *note) {
    buf_add_text(out, "    # ");
    for (size_t length = 0; *note; note += length) {
        int32_t code = 0;
        length = MAX(text_decode(note, strlen(note), &code), 1);
        bool plain = code >= ' ' && (code < 0x7F || code > 0x9F) && code != 0x2028 &&
                     code != 0x2029 && code != 0xFEFF && code != 0xFFFE && code != 0xFFFF;
        buf_add(out, plain ? note : " ", plain ? length : 1);
    }
    buf_add_char(out, '\n');
}

/* Indented to stand under `dingtalk:` and `syncs:`. */
static char *write_entry(const char *name, json_t *sync, const json_t *notes) {
    SCOPED(buf) out = {0};
    add_comment(&out, "Paste this under dingtalk.syncs, and try it with dryRun.");
    for (size_t i = 0; i < json_array_size(notes); i++) {
        FREED char *note = mem_format("Note: %s.", json_string_value(json_array_get(notes, i)));
        add_comment(&out, note);
    }
    json_auto_t *entry = json_pack("{sO}", name, sync);
    FREED char *yaml = yaml_write(entry);
    for (char *rest = yaml, *line; (line = strsep(&rest, "\n")) && *line;)
        buf_printf(&out, "    %s\n", line);
    return buf_take(&out);
}

static json_t *describe(const struct init_input *input, const struct source_sheets *sheets,
                        json_t *model, const json_t *guesses) {
    FREED char *plain = guess_sql_name(input->name);
    json_t *sync =
        json_pack("{ss ss}", "url", input->url, "kind", document_kind_names[sheets->items[0].kind]);
    bool too_many = sheets->count > SAMPLE_SHEETS;
    if (too_many)
        json_push(json_object_get(model, "notes"),
                  json_sprintf("only the first %d sheets were looked at", SAMPLE_SHEETS));
    json_t *names = gather_sheets(model, guesses, !too_many && input->sheets.count == 0);
    if (names)
        json_put(sync, "sheets", names);
    json_put(sync, "table", json_sprintf("sync_%s_rows", plain));
    json_put(sync, "columns", json_incref(json_object_get(model, "columns")));
    json_t *notes = guess_notes(model);
    FREED char *yaml = write_entry(input->name, sync, notes);
    return json_pack("{ss so so ss}", "name", input->name, "sync", sync, "notes", notes, "yaml",
                     yaml);
}

json_t *init_sync(const tide_env *env, const void *arg, tide_error *err) {
    const struct init_input *input = arg;
    const char *urls[] = {input->url, NULL};
    struct sync sync = {.name = input->name, .urls = {1, urls}, .sheets = input->sheets};
    struct source source = {.env = env, .row_limit = SAMPLE_ROWS};
    SCOPED(source_sheets) sheets = {0};
    if (!dingtalk_config_require(env, err) || !source_list(&source, &sync, &sheets, err))
        return NULL;
    json_auto_t *guesses = json_array();
    for (size_t i = 0; i < MIN(sheets.count, SAMPLE_SHEETS); i++) {
        json_t *guess = guess_sheet(&source, &sheets.items[i], err);
        if (!guess)
            return NULL;
        json_push(guesses, guess);
    }
    json_t *model = choose_model(guesses);
    if (model)
        return describe(input, &sheets, model, guesses);
    tide_fail(err, TIDE_FAILED, "the document has no row of headers to make a mapping from");
    return NULL;
}
