/* Logging in to MySQL, with the TLS that the URL asks for. */
#include <assert.h>

#include "sql/server.h"

enum {
    CONNECT_SECONDS = 5,
    REPLY_SECONDS = 30,
    MIGRATION_REPLY_SECONDS = 6 * 3600, /* Indexing a large table is slow, and silent. */
};

static bool set_number(MYSQL *mysql, enum mysql_option option, unsigned value) {
    return mysql_options(mysql, option, &value) == 0;
}

static bool set_flag(MYSQL *mysql, enum mysql_option option, server_flag value) {
    return mysql_options(mysql, option, &value) == 0;
}

#ifdef MARIADB_PACKAGE_VERSION_ID
static bool set_tls_mode(MYSQL *mysql, enum tls_mode tls) {
    return set_flag(mysql, MYSQL_OPT_SSL_ENFORCE, (server_flag)(tls != TLS_OFF)) &&
           set_flag(mysql, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, (server_flag)(tls == TLS_VERIFY));
}
#else
static bool set_tls_mode(MYSQL *mysql, enum tls_mode tls) {
    static const unsigned modes[] = {[TLS_OFF] = SSL_MODE_DISABLED,
                                     [TLS_PREFERRED] = SSL_MODE_PREFERRED,
                                     [TLS_REQUIRED] = SSL_MODE_REQUIRED,
                                     [TLS_VERIFY] = SSL_MODE_VERIFY_IDENTITY};
    /* Without TLS, caching_sha2_password encrypts the password with the server's key. */
    return set_number(mysql, MYSQL_OPT_SSL_MODE, modes[tls]) &&
           set_flag(mysql, MYSQL_OPT_GET_SERVER_PUBLIC_KEY, true);
}
#endif

/* Reconnecting and several statements in one are off unless asked for. */
static bool set_options(MYSQL *mysql, const struct server_url *url, unsigned reply_seconds) {
    return set_number(mysql, MYSQL_OPT_PROTOCOL,
                      url->socket ? MYSQL_PROTOCOL_SOCKET : MYSQL_PROTOCOL_TCP) &&
           set_number(mysql, MYSQL_OPT_CONNECT_TIMEOUT, CONNECT_SECONDS) &&
           set_number(mysql, MYSQL_OPT_READ_TIMEOUT, reply_seconds) &&
           set_number(mysql, MYSQL_OPT_WRITE_TIMEOUT, REPLY_SECONDS) &&
           set_number(mysql, MYSQL_OPT_LOCAL_INFILE, 0) &&
           mysql_options(mysql, MYSQL_SET_CHARSET_NAME, "utf8mb4") == 0 &&
           (!url->tls_ca || mysql_options(mysql, MYSQL_OPT_SSL_CA, url->tls_ca) == 0);
}

/* Asked for unverified TLS by a server that has none, MariaDB's library goes on in the clear, yet
 * believes the line safe and sends MySQL 8 the bare password. Asked to verify, it stops before
 * sending anything. So we ask to verify until a greeting has shown what the server offers. */
static enum tls_mode mode_to_try(const struct server *server) {
    enum tls_mode wanted = server->url->tls;
    enum tls_offer offer = server->tls_offer;
    if (wanted == TLS_OFF || offer == OFFERS_TLS)
        return wanted;
    return wanted == TLS_PREFERRED && offer == OFFERS_NO_TLS ? TLS_OFF : TLS_VERIFY;
}

/* A guest waits a little past its limit, so that a server that keeps the limit answers first. */
static unsigned reply_seconds_of(const struct db *db) {
    if (db->for_migration)
        return MIGRATION_REPLY_SECONDS;
    return db_is_guest(db) ? (unsigned)db->pool->options.guest.statement_seconds + 1
                           : REPLY_SECONDS;
}

static bool try_log_in(struct db *db, enum tls_mode tls) {
    struct server *server = db->pool->shared;
    const struct server_url *url = server->url;
    struct server_link *link = db->link;
    mysql_close(link->mysql);
    MYSQL *mysql = link->mysql = mysql_init(NULL);
    assert(mysql); /* NULL only for lack of memory. */
    mem_require(set_options(mysql, url, reply_seconds_of(db)) && set_tls_mode(mysql, tls));
    bool logged_in =
        mysql_real_connect(mysql, url->socket ? "localhost" : url->host, url->user, url->password,
                           url->database, url->port, url->socket, CLIENT_FOUND_ROWS) != NULL;
    if (mysql->server_capabilities != 0)
        server->tls_offer = mysql->server_capabilities & CLIENT_SSL ? OFFERS_TLS : OFFERS_NO_TLS;
    return logged_in;
}

bool server_log_in(struct db *db, tide_error *err) {
    const struct server *server = db->pool->shared;
    struct server_link *link = db->link;
    enum tls_mode tried = mode_to_try(server);
    bool logged_in = try_log_in(db, tried);
    if (!logged_in && mode_to_try(server) != tried)
        logged_in = try_log_in(db, mode_to_try(server));
    if (!logged_in)
        return server_fail(db, mysql_errno(link->mysql), mysql_error(link->mysql), err);
    if (server->url->tls >= TLS_REQUIRED && !mysql_get_ssl_cipher(link->mysql))
        return tide_fail(err, TIDE_UNAVAILABLE, "the server no longer offers TLS");
    return true;
}
