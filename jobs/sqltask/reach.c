#include "jobs/sqltask/reach.h"

#define MODIFIERS "LOW_PRIORITY HIGH_PRIORITY DELAYED IGNORE INTO"

/* `token` begins `name` or `schema.name`. */
static void add(struct reach *reach, const struct sql_token *token, unsigned writes) {
    if (sql_token_is_mark(token, "."))
        token++;
    if (!sql_token_is_name(token))
        return;
    bool has_schema = sql_token_is_mark(token + 1, ".") && sql_token_is_name(token + 2);
    reach->all = mem_resize(reach->all, reach->count + 1, sizeof *reach->all);
    reach->all[reach->count++] = (struct reached){
        .schema = has_schema ? sql_token_name(token) : NULL,
        .name = sql_token_name(has_schema ? token + 2 : token),
        .writes = writes,
    };
}

static bool ends_statement(const struct sql_token *token) {
    return token->kind == SQL_EDGE || sql_token_is_mark(token, ";");
}

/* FOR ORDER BY is part of an index hint. */
static bool ends_tables(const struct sql_token *token) {
    return ends_statement(token) || (sql_token_is(token, "SET WHERE ORDER GROUP LIMIT") &&
                                     !sql_token_is(token - 1, "FOR CHARACTER CHAR"));
}

/* A list of joined tables. A derived table is only read, and is passed over. */
static void add_joined(struct reach *reach, const struct sql_token *token, unsigned writes) {
    for (bool expects_table = true; !ends_tables(token);) {
        if (expects_table && sql_token_is_mark(token, "{") && sql_token_is_name(token + 1)) {
            token += 2; /* ODBC's { OJ a LEFT JOIN b } */
        } else if (expects_table && sql_token_is_mark(token, "(") &&
                   !sql_token_is(token + 1, "SELECT WITH")) {
            token++;
        } else {
            if (expects_table)
                add(reach, token, writes);
            expects_table =
                sql_token_is_mark(token, ",") || sql_token_is(token, "JOIN STRAIGHT_JOIN USING");
            token = sql_token_skip(token);
        }
    }
}

static const struct sql_token *find(const struct sql_token *token, const char *word) {
    while (!ends_statement(token) && !sql_token_is(token, word))
        token = sql_token_skip(token);
    return token;
}

static void add_from(struct reach *reach, const struct sql_token *token, unsigned writes) {
    const struct sql_token *from = find(token, "FROM");
    if (!ends_statement(from))
        add_joined(reach, from + 1, writes);
}

static void add_written(struct reach *reach, const struct sql_token *verb) {
    const struct sql_token *target = verb + 1;
    while (sql_token_is(target, MODIFIERS))
        target++;
    if (sql_token_is(verb, "DELETE"))
        add_from(reach, verb, WRITES_DELETE);
    else if (sql_token_is(verb, "UPDATE"))
        add_joined(reach, target, WRITES_UPDATE);
    else if (sql_token_is(verb, "REPLACE"))
        add(reach, target, WRITES_INSERT | WRITES_DELETE);
    else if (sql_token_is_name(target) || sql_token_is_mark(target, "."))
        add(reach, target,
            WRITES_INSERT | (ends_statement(find(verb, "UPDATE")) ? 0 : WRITES_UPDATE));
}

static void add_calls(struct reach *reach, const struct sql_tokens *tokens) {
    for (const struct sql_token *token = tokens->first; token->kind != SQL_EDGE; token++) {
        if (sql_token_is(token, "CALL"))
            add(reach, token + 1, 0);
        if (!sql_token_is_name(token) || !sql_token_is_mark(token + 1, "(") ||
            sql_token_is(token, "VALUES IN AND OR NOT ON EXISTS"))
            continue;
        bool has_schema = sql_token_is_mark(token - 1, ".") && sql_token_is_name(token - 2);
        const struct sql_token *name = has_schema ? token - 2 : token;
        if (!sql_token_is(name - 1, "INTO"))
            add(reach, name, 0);
    }
}

void reach_add_statements(struct reach *reach, const struct sql_tokens *tokens) {
    for (const struct sql_token *token = tokens->first; token->kind != SQL_EDGE; token++)
        if (sql_token_is(token, "INSERT UPDATE DELETE REPLACE") &&
            !sql_token_is(token - 1, "KEY FOR"))
            add_written(reach, token);
    add_calls(reach, tokens);
}

void reach_add_view(struct reach *reach, const struct sql_tokens *tokens, unsigned writes) {
    add_from(reach, tokens->first, writes);
    add_calls(reach, tokens);
}

void reach_drop(struct reach *reach) {
    for (size_t i = 0; i < reach->count; i++) {
        free(reach->all[i].schema);
        free(reach->all[i].name);
    }
    free(reach->all);
    *reach = (struct reach){0};
}
