#include "sql/statements.h"

#include "base/buf.h"
#include "base/text.h"

#define INNODB(collation) "ENGINE=InnoDB ROW_FORMAT=DYNAMIC CHARSET=utf8mb4 COLLATE=" collation
#define ON_BOTH_SERVERS(sql) sql, sql

static const struct word {
    const char *name;
    const char *sql[FLAVOUR_COUNT];
} words[] = {
    {"{for_update}", {"", ON_BOTH_SERVERS("FOR UPDATE")}},
    {"{serial}",
     {"INTEGER PRIMARY KEY AUTOINCREMENT", ON_BOTH_SERVERS("BIGINT PRIMARY KEY AUTO_INCREMENT")}},
    {"{id}", {"INTEGER PRIMARY KEY", ON_BOTH_SERVERS("BIGINT PRIMARY KEY")}},
    {"{text}", {"TEXT", ON_BOTH_SERVERS("LONGTEXT")}},
    {"{time}", {"TEXT", ON_BOTH_SERVERS("DATETIME")}},
    {"{time_ms}", {"TEXT", ON_BOTH_SERVERS("DATETIME(3)")}},
    {"{money}", {"TEXT", ON_BOTH_SERVERS("DECIMAL(18,2)")}},
    {"{table}", {"", INNODB(COLLATION_MYSQL), INNODB(COLLATION_MARIADB)}},
};

static const struct word *word_at(const char *sql) {
    for (size_t i = 0; *sql == '{' && i < COUNT_OF(words); i++)
        if (text_starts_with(sql, words[i].name))
            return &words[i];
    return NULL;
}

static char *expand_words(const char *sql, enum db_flavour flavour) {
    struct buf expanded = {0};
    while (*sql) {
        const struct word *word = word_at(sql);
        if (word) {
            buf_add_text(&expanded, word->sql[flavour]);
            sql += strlen(word->name);
        } else {
            buf_add_char(&expanded, *sql++);
        }
    }
    return buf_take(&expanded);
}

void statements_forget(struct db *db, struct statement *statement) {
    HASH_DEL(db->statements, statement);
    db->pool->driver->finalize(statement->prepared);
    free(statement);
}

void statements_clear(struct db *db) {
    while (db->statements)
        statements_forget(db, db->statements);
}

static void forget_least_recent(struct db *db) {
    struct statement *oldest = db->statements;
    for (struct statement *each = oldest; each; each = each->hh.next)
        if (each->last_use < oldest->last_use)
            oldest = each;
    statements_forget(db, oldest);
}

static struct statement *prepare(struct db *db, const char *sql, size_t length, bool verbatim,
                                 tide_error *err) {
    FREED char *expanded = verbatim ? mem_strdup(sql) : expand_words(sql, db->flavour);
    size_t placeholders = 0;
    void *prepared = db->pool->driver->prepare(db, expanded, &placeholders, err);
    if (!prepared)
        return NULL;
    if (HASH_COUNT(db->statements) == MOST_STATEMENTS)
        forget_least_recent(db);
    struct statement *statement = mem_alloc(sizeof *statement + length + 1);
    statement->prepared = prepared;
    statement->placeholders = placeholders;
    statement->verbatim = verbatim;
    memcpy(statement->sql, sql, length + 1);
    HASH_ADD_KEYPTR(hh, db->statements, statement->sql, length, statement);
    return statement;
}

struct statement *statements_get(struct db *db, const char *sql, bool verbatim, tide_error *err) {
    size_t length = strlen(sql);
    struct statement *statement = NULL;
    HASH_FIND(hh, db->statements, sql, length, statement);
    if (statement && statement->verbatim != verbatim)
        statements_forget(db, TAKE(statement));
    if (!statement && !(statement = prepare(db, sql, length, verbatim, err)))
        return NULL;
    statement->last_use = ++db->statement_uses;
    return statement;
}
