#include "jobs/sqltask/statement.h"

#include <string.h>

#include "base/text.h"
#include "jobs/sqltask/binding.h"
#include "jobs/sqltask/engines.h"
#include "jobs/sqltask/shape.h"

enum { LONGEST_STATEMENT = 1 << 20 };

/* A statement that has passed every check. */
struct checked {
    struct sql_tokens tokens;
    struct binding binding;
};

static void checked_drop(struct checked *checked) {
    binding_drop(&checked->binding);
    sql_tokens_drop(&checked->tokens);
}

static bool check_text(const char *sql, tide_error *err) {
    size_t length = strlen(sql);
    if (length > LONGEST_STATEMENT)
        return tide_fail(err, TIDE_INVALID, "the statement is longer than 1 MiB");
    return text_is_utf8(sql, length) ||
           tide_fail(err, TIDE_INVALID, "the statement is not UTF-8, or holds a NUL");
}

static enum binding_target target_of(const struct datasource *source, const struct db *db) {
    if (source->dialect == DB_SQLITE)
        return BIND_FOR_SQLITE;
    return db_is_mariadb(db) ? BIND_FOR_MARIADB : BIND_FOR_MYSQL;
}

static bool check(const struct datasource *source, struct db *db, const char *sql, json_t *params,
                  struct checked *checked, tide_error *err) {
    struct sql_syntax syntax = sql_syntax_of(source->dialect, db_sql_mode(db));
    struct sql_tokens *tokens = &checked->tokens;
    sql = sql ? sql : "";
    if (check_text(sql, err) && sql_tokens_read(tokens, sql, syntax, err) &&
        shape_check(tokens, source->dialect, err) &&
        binding_fill(&checked->binding, tokens, params, target_of(source, db), err) &&
        (source->dialect == DB_SQLITE || engines_check(source->engines, db, tokens, err)))
        return true;
    if (err->code == TIDE_INVALID)
        tide_wrap(err, "refused");
    return false;
}

bool statement_check(const struct datasource *source, struct db *db, const char *sql,
                     json_t *params, tide_error *err) {
    SCOPED(checked) checked = {0};
    return check(source, db, sql, params, &checked, err);
}

bool statement_check_table(const struct datasource *source, struct db *db, const char *table,
                           tide_error *err) {
    FREED char *sql = mem_format("UPDATE %s SET status = status", table);
    return statement_check(source, db, sql, NULL, err);
}

/* Without the semicolon and the comments that may follow it. */
static char *text_to_send(const char *sql, const struct sql_tokens *tokens) {
    const struct sql_token *last = &tokens->first[tokens->count - 1];
    if (sql_token_is_mark(last, ";"))
        last--;
    return mem_strndup(sql, (size_t)(last->text + last->length - sql));
}

static enum statement_outcome outcome_of(const tide_error *err) {
    if (err->code == TIDE_INVALID)
        return STATEMENT_REFUSED;
    return datasource_error_is_passing(err) ? STATEMENT_POSTPONED : STATEMENT_FAILED;
}

enum statement_outcome statement_run(const struct datasource *source, struct db *db,
                                     const char *sql, json_t *params, int64_t *matched,
                                     tide_error *err) {
    SCOPED(checked) checked = {0};
    *matched = 0;
    if (!check(source, db, sql, params, &checked, err))
        return outcome_of(err);
    FREED char *sent = text_to_send(sql, &checked.tokens);
    struct db_args args = {checked.binding.values, checked.binding.count};
    int64_t rows = db_exec_verbatim(db, sent, args, err);
    if (rows >= 0) {
        *matched = rows;
        return STATEMENT_DONE;
    }
    if (err->code == TIDE_CONFLICT && source->config->duplicates == DUPLICATES_SUCCEED &&
        shape_is_single_insert(&checked.tokens))
        return STATEMENT_DUPLICATE;
    return outcome_of(err);
}
