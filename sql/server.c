/* The MySQL driver: connections, their settings, and transactions. */
#include "sql/server.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/buf.h"

enum {
    /* The server hangs up on a client that is silent this long, so a frozen one loses its locks
     * before those who wait for them give up. */
    SILENCE_SECONDS = DB_LOCK_WAIT_SECONDS - 1,
    PING_AFTER_MS = 1000,
};

/* The library */

static pthread_key_t thread_key;

static void end_thread(UNUSED void *marker) {
    mysql_thread_end();
}

static void start_library(void) {
    mem_require(mysql_library_init(0, NULL, NULL) == 0);
    mem_require(pthread_key_create(&thread_key, end_thread) == 0);
}

/* Each thread must tell the library when it first uses it, and when it ends. */
static void enrol_thread(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    mem_require(pthread_once(&once, start_library) == 0);
    if (!pthread_getspecific(thread_key))
        mem_require(!mysql_thread_init() && pthread_setspecific(thread_key, &thread_key) == 0);
}

static bool configure(struct db_pool *pool, const char *text, tide_error *err) {
    struct server_url *url = server_url_parse(text, err);
    if (!url)
        return false;
    struct server *server = pool->shared = mem_alloc(sizeof *server);
    server->url = url;
    pool->name = mem_strdup(url->shown);
    enrol_thread();
    return true;
}

static void forget(struct db_pool *pool) {
    struct server *server = pool->shared;
    server_url_free(server->url);
    free(server);
}

static bool fail(struct db *db, tide_error *err) {
    struct server_link *link = db->link;
    return server_fail(db, mysql_errno(link->mysql), mysql_error(link->mysql), err);
}

void server_note_use(struct db *db) {
    struct server_link *link = db->link;
    link->trusted_until = sync_deadline(PING_AFTER_MS);
}

static bool execute(struct db *db, const char *sql, tide_error *err) {
    struct server_link *link = db->link;
    server_note_use(db);
    return mysql_real_query(link->mysql, sql, strlen(sql)) == 0 || fail(db, err);
}

/* Ends any read or write on it, from any thread. Fails only if it is already down. */
static void cut_socket(void *arg) {
    const struct server_link *link = arg;
    if (link->socket >= 0)
        shutdown(link->socket, SHUT_RDWR);
}

void server_abandon(struct db *db) {
    db->broken = true;
    cut_socket(db->link);
}

/* Connecting */

/* Neither descriptor may reach a child process, which would keep the connection open.
 * The copy replaces a new socket because ThreadSanitizer sees neither F_DUPFD_CLOEXEC nor libuv's
 * close, and so takes that or a plain dup, when it reuses a number, for a race. */
static bool watch_socket(struct db *db, tide_error *err) {
    struct server_link *link = db->link;
    int theirs = link->mysql->net.fd;
    if (fcntl(theirs, F_SETFD, FD_CLOEXEC) != 0 ||
        (link->socket = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) < 0 ||
        dup3(theirs, link->socket, O_CLOEXEC) < 0)
        return tide_fail(err, TIDE_UNAVAILABLE, "cannot keep the socket: %s", strerror(errno));
    cancel_watch(db->cancel, &link->waker);
    return cancel_check(db->cancel, err);
}

static void add_own_settings(struct buf *settings, const struct db *db) {
    buf_printf(settings,
               " COLLATE %s, time_zone = '+00:00', sql_mode = 'STRICT_ALL_TABLES,NO_ZERO_DATE,"
               "NO_ZERO_IN_DATE,ERROR_FOR_DIVISION_BY_ZERO,NO_ENGINE_SUBSTITUTION'",
               db->flavour == FLAVOUR_MARIADB ? COLLATION_MARIADB : COLLATION_MYSQL);
}

static bool set_session(struct db *db, tide_error *err) {
    struct server_link *link = db->link;
    bool is_mariadb = strstr(mysql_get_server_info(link->mysql), "MariaDB") != NULL;
    db->flavour = is_mariadb ? FLAVOUR_MARIADB : FLAVOUR_MYSQL;
    int limit = db->pool->options.guest.statement_seconds;
    /* A wait for a lock must end first, or it would be taken for a slow statement. */
    int lock_wait =
        db_is_guest(db) ? MIN(MAX(limit / 2, 1), DB_LOCK_WAIT_SECONDS) : DB_LOCK_WAIT_SECONDS;
    SCOPED(buf) settings = {0};
    buf_add_text(&settings, "SET NAMES utf8mb4");
    if (!db_is_guest(db))
        add_own_settings(&settings, db);
    else if (is_mariadb) /* MySQL's own limit is for SELECT alone. */
        buf_printf(&settings, ", max_statement_time = %d", limit);
    buf_printf(&settings,
               ", autocommit = 1, completion_type = 0, innodb_lock_wait_timeout = %d, "
               "lock_wait_timeout = %d, wait_timeout = %d, net_read_timeout = %d, "
               "net_write_timeout = %d",
               lock_wait, lock_wait, SILENCE_SECONDS, SILENCE_SECONDS, SILENCE_SECONDS);
    return execute(db, buf_text(&settings), err) &&
           execute(db, "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED", err);
}

static bool read_session(struct db *db, tide_error *err) {
    struct server_link *link = db->link;
    if (!execute(db, "SELECT @@max_allowed_packet, @@sql_mode, CONNECTION_ID()", err))
        return false;
    MYSQL_RES *result = mysql_store_result(link->mysql);
    if (!result)
        return fail(db, err);
    MYSQL_ROW row = mysql_fetch_row(result);
    link->packet_limit_bytes = row && row[0] ? strtoull(row[0], NULL, 10) : UINT64_MAX;
    db->sql_mode = mem_strdup(row ? row[1] : NULL);
    link->thread = row && row[2] ? strtoull(row[2], NULL, 10) : 0;
    mysql_free_result(result);
    return true;
}

static bool connect_server(struct db *db, tide_error *err) {
    enrol_thread();
    struct server_link *link = db->link = mem_alloc(sizeof *link);
    *link = (struct server_link){.socket = -1, .waker = {.wake = cut_socket, .arg = link}};
    return server_log_in(db, err) && watch_socket(db, err) && set_session(db, err) &&
           read_session(db, err);
}

static void disconnect(struct db *db) {
    struct server_link *link = db->link;
    enrol_thread();
    if (link->socket >= 0) {
        cancel_unwatch(db->cancel, &link->waker);
        close(link->socket);
    }
    mysql_close(link->mysql);
    free(link);
}

/* Between holders */

static void suspend(struct db *db) {
    struct server_link *link = db->link;
    cancel_unwatch(db->cancel, &link->waker);
    if (cancel_is_raised(db->cancel))
        db->broken = true;
}

/* A server says nothing unasked but goodbye, so most dead connections show at no cost. The ping
 * gives the next holder nearly all of SILENCE_SECONDS. */
static bool resume(struct db *db) {
    struct server_link *link = db->link;
    enrol_thread();
    cancel_watch(db->cancel, &link->waker);
    struct pollfd unasked = {.fd = link->socket, .events = POLLIN};
    if (cancel_is_raised(db->cancel) || poll(&unasked, 1, 0) != 0)
        return false;
    if (sync_deadline(0) < link->trusted_until)
        return true;
    server_note_use(db);
    return mysql_ping(link->mysql) == 0;
}

/* Transactions */

static bool begin(struct db *db, tide_error *err) {
    return execute(db, "BEGIN", err);
}

static bool commit(struct db *db, tide_error *err) {
    return execute(db, "COMMIT", err);
}

static bool rollback(struct db *db, tide_error *err) {
    return db->broken || execute(db, "ROLLBACK", err);
}

const struct db_driver mysql_driver = {
    .prefix = "mysql://",
    .dialect = DB_MYSQL,
    .batches = true,
    .configure = configure,
    .forget = forget,
    .connect = connect_server,
    .disconnect = disconnect,
    .suspend = suspend,
    .resume = resume,
    .prepare = server_prepare,
    .finalize = server_finalize,
    .run = server_run,
    .begin = begin,
    .commit = commit,
    .rollback = rollback,
};
