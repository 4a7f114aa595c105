/* token.h: SQL text cut into tokens as its database would cut it. Pure. */
#pragma once

#include "sql/db.h"

/* What decides where a string, a name or a comment ends. */
struct sql_syntax {
    enum db_dialect dialect;
    bool backslash_escapes;
    bool quotes_names;   /* "a" is a name, not a string. */
    bool brackets_names; /* So is [a]. */
};
struct sql_syntax sql_syntax_of(enum db_dialect dialect, const char *sql_mode);

struct sql_token {
    enum sql_token_kind {
        SQL_EDGE, /* Before the first and after the last. */
        SQL_WORD,
        SQL_QUOTED_NAME,
        SQL_STRING,
        SQL_NUMBER,
        SQL_PLACEHOLDER,
        SQL_MARK, /* One character of punctuation. */
    } kind;
    const char *text; /* In the SQL, quotes and all. */
    size_t length;
};

/* Start with `SCOPED(sql_tokens) tokens = {0};`. */
struct sql_tokens {
    struct sql_token *first; /* There is an edge at first[-1] and at first[count]. */
    size_t count;
};

/* Comments are dropped. Text that could be read in two ways is TIDE_INVALID, and `tokens` then
 * holds what came before it. */
bool sql_tokens_read(struct sql_tokens *tokens, const char *sql, struct sql_syntax syntax,
                     tide_error *err);
void sql_tokens_drop(struct sql_tokens *tokens);

/* Whether it is one of the blank-separated `words`, bare, in any case, and not after a dot. */
bool sql_token_is(const struct sql_token *token, const char *words);
bool sql_token_is_mark(const struct sql_token *token, const char *marks);
bool sql_token_is_name(const struct sql_token *token);
bool sql_token_names(const struct sql_token *token, const char *words); /* Bare or quoted. */
char *sql_token_name(const struct sql_token *token); /* Without quotes. The caller frees it. */
/* The next token, or the one after the group that this one opens. An edge stays where it is. */
const struct sql_token *sql_token_skip(const struct sql_token *token);
