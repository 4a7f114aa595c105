/* What the error numbers of MySQL and MariaDB mean to a caller. */
#include <errmsg.h>
#include <mysqld_error.h>

#include "sql/server.h"

/* Each is known to only one of the two libraries. */
enum {
    MARIADB_CONNECTION_KILLED = 1927,
    MARIADB_STATEMENT_TIMEOUT = 1969,
    MYSQL_IDLE_TOO_LONG = 4031
};

struct meaning {
    unsigned number;
    tide_code code;
    enum db_hint hint;
    bool ends_connection;
};

#define LOST TIDE_UNAVAILABLE, HINT_RETRY, true
/* After a failover the name leads to another server, which only a new connection will reach. */
#define READ_ONLY TIDE_UNAVAILABLE, HINT_NONE, true
#define OUT_OF_ROOM TIDE_UNAVAILABLE, HINT_NONE, false
#define DONE_BEFORE TIDE_FAILED, HINT_DONE_BEFORE, false

static const struct meaning meanings[] = {
    {ER_DUP_ENTRY, TIDE_CONFLICT, HINT_NONE, false},
    {ER_DUP_ENTRY_WITH_KEY_NAME, TIDE_CONFLICT, HINT_NONE, false},
    {ER_LOCK_DEADLOCK, TIDE_BUSY, HINT_RETRY, false},
    {ER_LOCK_WAIT_TIMEOUT, TIDE_BUSY, HINT_NONE, false},
    {ER_NET_PACKET_TOO_LARGE, TIDE_TOO_LARGE, HINT_NONE, true},
    {ER_SERVER_SHUTDOWN, LOST},
    {ER_UNKNOWN_COM_ERROR, LOST}, /* A cluster's node that is not ready. */
    {ER_NET_READ_ERROR, LOST},
    {ER_NET_READ_INTERRUPTED, LOST},
    {ER_NET_ERROR_ON_WRITE, LOST},
    {ER_NET_WRITE_INTERRUPTED, LOST},
    {MARIADB_CONNECTION_KILLED, LOST},
    {MYSQL_IDLE_TOO_LONG, LOST},
    {ER_OPTION_PREVENTS_STATEMENT, READ_ONLY},
    {ER_CANT_EXECUTE_IN_READ_ONLY_TRANSACTION, READ_ONLY},
    {ER_READ_ONLY_MODE, READ_ONLY},
    {ER_RECORD_FILE_FULL, OUT_OF_ROOM},
    {ER_ERROR_ON_WRITE, OUT_OF_ROOM},
    {ER_GET_ERRNO, OUT_OF_ROOM},
    {ER_CON_COUNT_ERROR, OUT_OF_ROOM},
    {ER_TOO_MANY_USER_CONNECTIONS, OUT_OF_ROOM},
    {ER_USER_LIMIT_REACHED, OUT_OF_ROOM},
    {ER_TABLE_EXISTS_ERROR, DONE_BEFORE},
    {ER_DUP_FIELDNAME, DONE_BEFORE},
    {ER_DUP_KEYNAME, DONE_BEFORE},
    {ER_BAD_TABLE_ERROR, DONE_BEFORE},
    {ER_CANT_DROP_FIELD_OR_KEY, DONE_BEFORE},
};

static struct meaning meaning_of(unsigned number) {
    for (size_t i = 0; i < COUNT_OF(meanings); i++)
        if (meanings[i].number == number)
            return meanings[i];
    /* After an error of the library's own, the state of the conversation is unknown. */
    if (number >= CR_MIN_ERROR && number <= CR_MAX_ERROR)
        return (struct meaning){number, LOST};
    return (struct meaning){number, TIDE_FAILED, HINT_NONE, false};
}

bool server_fail(struct db *db, unsigned number, const char *message, tide_error *err) {
    const struct server *server = db->pool->shared;
    struct meaning meaning = meaning_of(number);
    if (meaning.ends_connection) {
        server_abandon(db);
        if (!cancel_check(db->cancel, err))
            return false;
    }
    db->hint = meaning.hint;
    if (number == MARIADB_STATEMENT_TIMEOUT && db_is_guest(db))
        return db_fail_too_slow(db, err);
    if (number == ER_BAD_DB_ERROR)
        return tide_fail(err, meaning.code,
                         "%s; create it with: CREATE DATABASE `%s` CHARACTER SET utf8mb4", message,
                         server->url->database);
    if (number == ER_UNKNOWN_COLLATION)
        return tide_fail(err, meaning.code,
                         "%s; the server must be MySQL 8.0.17, MariaDB 10.6 or later", message);
    return tide_fail(err, meaning.code, "%s (error %u)", message, number);
}
