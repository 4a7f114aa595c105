/* server.h: what the files of the MySQL driver share. Private to sql/.
 *
 * They use only what libmysqlclient 8 and MariaDB's connector have in common. */
#pragma once

#include <mysql.h>

#include "sql/driver.h"
#include "sql/server_url.h"

/* `bool` in one library and `char` in the other. */
typedef __typeof__(*((MYSQL_BIND *)0)->is_null) server_flag;

enum tls_offer { OFFER_UNKNOWN, OFFERS_TLS, OFFERS_NO_TLS };

/* A pool's `shared`. */
struct server {
    struct server_url *url;
    _Atomic enum tls_offer tls_offer; /* As of the last greeting. */
};

/* A connection's `link`. */
struct server_link {
    MYSQL *mysql;
    /* Our own descriptor of the socket, or -1. The library closes its one when it likes, and by
     * the time of a cancel that number might be somebody else's. */
    int socket;
    struct cancel_waker waker;
    uint64_t thread; /* The server's number for the connection. */
    uint64_t packet_limit_bytes;
    int64_t trusted_until; /* A deadline, past which it is pinged before it is lent. */
};

/* Sets the link's `mysql`, even on failure. */
bool server_log_in(struct db *db, tide_error *err);
/* Turns the library's error into ours, noting in `db` what it means. Returns false. */
bool server_fail(struct db *db, unsigned number, const char *message, tide_error *err);

/* The driver's `prepare`, `finalize` and `run`. */
void *server_prepare(struct db *db, const char *sql, size_t *placeholders, tide_error *err);
void server_finalize(void *statement);
int64_t server_run(struct db *db, void *statement, struct db_args args, struct db_rows *rows,
                   tide_error *err);

/* Call it on sending anything, which restarts the server's wait_timeout. */
void server_note_use(struct db *db);
/* Gives the connection up at once, leaving unread whatever the server is sending. */
void server_abandon(struct db *db);
/* Ends, from another connection, what an abandoned one has been executing since `sent_ms` (on the
 * system's monotonic clock). False if it was executing nothing, or the server cannot be reached. */
bool server_stop_statement(struct db *db, int64_t sent_ms);
