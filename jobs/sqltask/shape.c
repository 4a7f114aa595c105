#include "jobs/sqltask/shape.h"

#define VERBS "INSERT UPDATE DELETE REPLACE"
#define ONLY "a task is one INSERT, UPDATE, DELETE or REPLACE"

enum { LONGEST_SHOWN = 40, DEEPEST_LIST = 64 };

/* The word that says what the statement does, which follows any WITH clause. */
static const struct sql_token *verb_of(const struct sql_tokens *tokens) {
    const struct sql_token *token = tokens->first;
    if (!sql_token_is(token, "WITH"))
        return token;
    while (token->kind != SQL_EDGE && (!sql_token_is_mark(token - 1, ")") ||
                                       sql_token_is(token, "AS") || sql_token_is_mark(token, ",")))
        token = sql_token_skip(token);
    return token;
}

static bool touches_file(const struct sql_token *token, enum db_dialect dialect) {
    bool is_call = sql_token_is_mark(token + 1, "(") && !sql_token_is(token - 1, "INTO");
    if (dialect == DB_MYSQL)
        return (is_call && sql_token_names(token, "LOAD_FILE")) ||
               (sql_token_is(token, "OUTFILE DUMPFILE") && token[1].kind == SQL_STRING);
    /* SQLite takes even a string for the name of a table. */
    return sql_token_names(token, "sqlite_dbpage") ||
           (is_call && sql_token_names(token, "load_extension readfile writefile fsdir zipfile "
                                              "fts3_tokenizer"));
}

bool shape_check_files(const struct sql_tokens *tokens, enum db_dialect dialect, tide_error *err) {
    for (const struct sql_token *token = tokens->first; token->kind != SQL_EDGE; token++)
        if (touches_file(token, dialect))
            return tide_fail(err, TIDE_INVALID, "%.*s is file access", (int)token->length,
                             token->text);
    return true;
}

bool shape_check(const struct sql_tokens *tokens, enum db_dialect dialect, tide_error *err) {
    const struct sql_token *verb = verb_of(tokens);
    if (verb->kind == SQL_EDGE)
        return tide_fail(err, TIDE_INVALID, "there is no statement; " ONLY);
    if (!sql_token_is(verb, VERBS))
        return tide_fail(err, TIDE_INVALID, ONLY ", not %.*s",
                         (int)MIN(verb->length, LONGEST_SHOWN), verb->text);
    for (size_t i = 0; i + 1 < tokens->count; i++)
        if (sql_token_is_mark(&tokens->first[i], ";"))
            return tide_fail(err, TIDE_INVALID, "there are several statements; " ONLY);
    return shape_check_files(tokens, dialect, err);
}

bool shape_is_single_insert(const struct sql_tokens *tokens) {
    const struct sql_token *token = verb_of(tokens);
    if (!sql_token_is(token, "INSERT"))
        return false;
    bool has_row = false, has_list = false;
    for (; token->kind != SQL_EDGE && !sql_token_is(token, "RETURNING");
         token = sql_token_skip(token)) {
        if (sql_token_is(token, "SELECT UNION UPDATE") ||
            (has_list && sql_token_is_mark(token, ",")))
            return false;
        bool opens_list = sql_token_is(token, "VALUES") ||
                          (sql_token_is(token, "VALUE") && !sql_token_is(token - 1, "INTO"));
        has_list |= opens_list && !has_row;
        has_row |= opens_list || sql_token_is(token, "SET");
    }
    return has_row;
}

/* Placeholders */

static bool is_arithmetic(const struct sql_token *token) {
    return sql_token_is_mark(token, "+-*/%") || sql_token_is(token, "DIV MOD");
}

static bool is_operand(const struct sql_token *token) {
    const struct sql_token *before = token - 1, *after = token + 1;
    while (sql_token_is_mark(before, "(") && sql_token_is_mark(after, ")") &&
           !sql_token_is_name(before - 1)) {
        before--;
        after++;
    }
    return is_arithmetic(before) || is_arithmetic(after);
}

/* Whether the operand that ends at `token` is a column and nothing more. */
static bool ends_column(const struct sql_token *token) {
    if (sql_token_is(token, "NOT"))
        token--;
    if (!sql_token_is_name(token) || sql_token_is(token, "END"))
        return false;
    while (sql_token_is_mark(token - 1, ".") && sql_token_is_name(token - 2))
        token -= 2;
    return !is_arithmetic(token - 1);
}

static bool is_bound(const struct sql_token *token) {
    const struct sql_token *before = token - 1;
    if (sql_token_is(before, "AND") && before[-1].kind != SQL_EDGE &&
        sql_token_is(before - 2, "BETWEEN"))
        before -= 2;
    return sql_token_is(before, "BETWEEN") && ends_column(before - 1);
}

static bool follows_column(const struct sql_token *token) {
    const struct sql_token *before = token - 1;
    while (sql_token_is_mark(before, "=<>!"))
        before--;
    return before != token - 1 && ends_column(before);
}

/* Where a walk through the tokens has got to. */
struct position {
    enum shape_place lists[DEEPEST_LIST]; /* Of the items in each open parenthesis. */
    size_t depth;
    bool in_values, in_condition;
};

static enum shape_place place_of_items(const struct position *at, const struct sql_token *open) {
    if (at->in_values && at->depth == 0)
        return PLACE_STORED;
    return sql_token_is(open - 1, "IN") && ends_column(open - 2) ? PLACE_LISTED : PLACE_OTHER;
}

static void move_past(struct position *at, const struct sql_token *token) {
    if (sql_token_is_mark(token, "(")) {
        enum shape_place items = place_of_items(at, token);
        if (++at->depth < DEEPEST_LIST)
            at->lists[at->depth] = items;
    } else if (sql_token_is_mark(token, ")") && at->depth > 0) {
        at->depth--;
    } else if (at->depth == 0 && sql_token_is(token, "VALUES VALUE SET UPDATE WHERE ON")) {
        at->in_values = sql_token_is(token, "VALUES");
        if (!sql_token_is(token, "VALUES VALUE"))
            at->in_condition = sql_token_is(token, "WHERE ON");
    }
}

static enum shape_place place_of(const struct position *at, const struct sql_token *token) {
    if (is_operand(token))
        return PLACE_ARITHMETIC;
    if (is_bound(token))
        return PLACE_LISTED;
    if (follows_column(token))
        return at->in_condition || at->depth > 0 ? PLACE_COMPARED : PLACE_STORED;
    bool is_item = sql_token_is_mark(token - 1, "(,") && sql_token_is_mark(token + 1, ",)");
    return is_item && at->depth < DEEPEST_LIST ? at->lists[at->depth] : PLACE_OTHER;
}

enum shape_place *shape_places(const struct sql_tokens *tokens, size_t *count) {
    enum shape_place *places = mem_array(tokens->count, sizeof *places);
    struct position at = {0};
    *count = 0;
    for (const struct sql_token *token = tokens->first; token->kind != SQL_EDGE; token++) {
        if (token->kind == SQL_PLACEHOLDER)
            places[(*count)++] = place_of(&at, token);
        move_past(&at, token);
    }
    return places;
}
