/* statements.h: a connection's prepared statements, found by their SQL. Private to sql/. */
#pragma once

#include <uthash.h>

#include "sql/driver.h"

/* MySQL allows about 16,000 in all, which this shares among 250 connections. */
enum { MOST_STATEMENTS = 64 };

struct statement {
    void *prepared; /* The driver's. */
    size_t placeholders;
    bool verbatim;
    uint64_t last_use;
    UT_hash_handle hh;
    char sql[]; /* As the caller wrote it, {words} and all. */
};

/* Prepares it unless it is there. It is the connection's, and valid until the next call. */
struct statement *statements_get(struct db *db, const char *sql, bool verbatim, tide_error *err);
void statements_forget(struct db *db, struct statement *statement);
void statements_clear(struct db *db);
