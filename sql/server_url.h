/* server_url.h: what a mysql:// URL says. Private to sql/. */
#pragma once

#include "base/mem.h"

enum tls_mode { TLS_UNSAID, TLS_OFF, TLS_PREFERRED, TLS_REQUIRED, TLS_VERIFY };

struct server_url {
    char *shown; /* The URL without its password. */
    char *user, *password, *host, *database;
    unsigned port;
    char *socket; /* NULL for TCP. */
    enum tls_mode tls;
    char *tls_ca; /* NULL for the system's authorities. */
};

/* Errors are TIDE_INVALID, and quote nothing that could be part of the password. */
struct server_url *server_url_parse(const char *text, tide_error *err);
void server_url_free(struct server_url *url);
DEFINE_DROP(server_url, server_url_free)
