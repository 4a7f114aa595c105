#include "jobs/sqltask/token.h"

#include <string.h>
#include <strings.h>

#include "base/buf.h"
#include "base/text.h"

#define DIGITS "0123456789"

struct sql_syntax sql_syntax_of(enum db_dialect dialect, const char *sql_mode) {
    if (dialect == DB_SQLITE)
        return (struct sql_syntax){DB_SQLITE, .quotes_names = true, .brackets_names = true};
    return (struct sql_syntax){
        .dialect = DB_MYSQL,
        .backslash_escapes = !strstr(sql_mode, "NO_BACKSLASH_ESCAPES"),
        .quotes_names = strstr(sql_mode, "ANSI_QUOTES") != NULL,
        .brackets_names = strstr(sql_mode, "MSSQL") != NULL,
    };
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_word_byte(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' ||
           c == '$' || (unsigned char)c >= 0x80;
}

/* To MySQL, 1--1 is a subtraction. */
static bool starts_line_comment(const char *at, enum db_dialect dialect) {
    if (at[0] == '-' && at[1] == '-')
        return dialect == DB_SQLITE || (unsigned char)at[2] <= ' ' || at[2] == 0x7F;
    return at[0] == '#' && dialect == DB_MYSQL;
}

static bool skip_block_comment(const char **at, enum db_dialect dialect, tide_error *err) {
    const char *inside = *at + 2;
    if (dialect == DB_MYSQL && (inside[0] == '!' || text_starts_with(inside, "M!")))
        return tide_fail(err, TIDE_INVALID,
                         "the server may execute what is in a /*! comment; write it as plain SQL");
    const char *end = strstr(inside, "*/");
    if (!end)
        return tide_fail(err, TIDE_INVALID, "a comment is not closed");
    *at = end + 2;
    return true;
}

static bool skip_blanks(const char **at, enum db_dialect dialect, tide_error *err) {
    for (;;) {
        *at += strspn(*at, " \t\n\v\f\r");
        if (starts_line_comment(*at, dialect))
            *at += strcspn(*at, "\n");
        else if (!text_starts_with(*at, "/*"))
            return true;
        else if (!skip_block_comment(at, dialect, err))
            return false;
    }
}

static bool read_quoted(struct sql_token *token, struct sql_syntax syntax, tide_error *err) {
    const char *text = token->text;
    bool is_string = text[0] == '\'' || (text[0] == '"' && !syntax.quotes_names);
    const char *close = text[0] == '[' ? "]" : text;
    bool doubles = text[0] != '[' || syntax.dialect == DB_MYSQL;
    for (size_t i = 1; text[i]; i++) {
        bool escapes = text[i] == '\\' && is_string && syntax.backslash_escapes && text[i + 1];
        if (escapes || (doubles && text[i] == *close && text[i + 1] == *close)) {
            i++;
        } else if (text[i] == *close) {
            token->kind = is_string ? SQL_STRING : SQL_QUOTED_NAME;
            token->length = i + 1;
            return true;
        }
    }
    return tide_fail(err, TIDE_INVALID, "a %c is not closed", text[0]);
}

/* 0 for a name such as 2fa. A fraction or an exponent ends a number: 1e0JOIN is two tokens. */
static size_t number_length(const char *text) {
    size_t whole = strspn(text, DIGITS);
    size_t length = whole;
    if (text[length] == '.' && (whole > 0 || is_digit(text[1])))
        length += 1 + strspn(text + length + 1, DIGITS);
    if (length > 0 && (text[length] == 'e' || text[length] == 'E')) {
        size_t digits_at = length + 1 + (text[length + 1] == '+' || text[length + 1] == '-');
        if (is_digit(text[digits_at]))
            length = digits_at + strspn(text + digits_at, DIGITS);
    }
    return length == whole && is_word_byte(text[length]) ? 0 : length;
}

/* In shop.2024_orders, neither the dot nor the digits begin a number. */
static bool continues_name(const struct sql_token *token) {
    const struct sql_token *before = token - 1;
    bool touches = before->kind != SQL_EDGE && before->text + before->length == token->text;
    return touches && (sql_token_is_name(before) || sql_token_is_mark(before, "."));
}

static bool read_token(struct sql_token *token, struct sql_syntax syntax, tide_error *err) {
    const char *text = token->text;
    if (strchr("'\"`", text[0]) || (text[0] == '[' && syntax.brackets_names))
        return read_quoted(token, syntax, err);
    if ((text[0] == '?' && is_digit(text[1])) ||
        (syntax.dialect == DB_SQLITE && strchr(":@$#", text[0])))
        return tide_fail(err, TIDE_INVALID, "a placeholder is a plain ?, with no name or number");
    if (text[0] == '\\')
        return tide_fail(err, TIDE_INVALID, "a backslash stands outside any string");
    if (!continues_name(token) && (token->length = number_length(text)) > 0) {
        token->kind = SQL_NUMBER;
    } else if (is_word_byte(text[0])) {
        token->kind = SQL_WORD;
        while (is_word_byte(text[token->length]))
            token->length++;
    } else {
        token->kind = text[0] == '?' ? SQL_PLACEHOLDER : SQL_MARK;
        token->length = 1;
    }
    return true;
}

bool sql_tokens_read(struct sql_tokens *tokens, const char *sql, struct sql_syntax syntax,
                     tide_error *err) {
    struct sql_token *room = mem_array(strlen(sql) + 2, sizeof *room);
    *tokens = (struct sql_tokens){.first = room + 1};
    while (skip_blanks(&sql, syntax.dialect, err)) {
        if (!*sql)
            return true;
        struct sql_token *token = &tokens->first[tokens->count];
        token->text = sql;
        if (!read_token(token, syntax, err))
            return false;
        sql += token->length;
        tokens->count++;
    }
    return false;
}

void sql_tokens_drop(struct sql_tokens *tokens) {
    if (tokens->first)
        free(tokens->first - 1);
    *tokens = (struct sql_tokens){0};
}

static bool is_among(const char *text, size_t length, const char *words) {
    while (*words) {
        size_t word_length = strcspn(words, " ");
        if (word_length == length && strncasecmp(words, text, length) == 0)
            return true;
        words += word_length + (words[word_length] == ' ');
    }
    return false;
}

bool sql_token_is(const struct sql_token *token, const char *words) {
    return token->kind == SQL_WORD && !sql_token_is_mark(token - 1, ".") &&
           is_among(token->text, token->length, words);
}

bool sql_token_is_mark(const struct sql_token *token, const char *marks) {
    return token->kind == SQL_MARK && strchr(marks, token->text[0]);
}

bool sql_token_is_name(const struct sql_token *token) {
    return token->kind == SQL_WORD || token->kind == SQL_QUOTED_NAME;
}

bool sql_token_names(const struct sql_token *token, const char *words) {
    if (token->kind == SQL_QUOTED_NAME || token->kind == SQL_STRING)
        return is_among(token->text + 1, token->length - 2, words);
    return token->kind == SQL_WORD && is_among(token->text, token->length, words);
}

char *sql_token_name(const struct sql_token *token) {
    if (token->kind == SQL_WORD)
        return mem_strndup(token->text, token->length);
    struct buf name = {0};
    const char *close = token->text + token->length - 1;
    for (const char *at = token->text + 1; at < close; at += *at == *close ? 2 : 1)
        buf_add_char(&name, *at);
    return buf_take(&name);
}

const struct sql_token *sql_token_skip(const struct sql_token *token) {
    for (int depth = 0; token->kind != SQL_EDGE;) {
        depth += sql_token_is_mark(token, "(") - sql_token_is_mark(token, ")");
        token++;
        if (depth <= 0)
            break;
    }
    return token;
}
