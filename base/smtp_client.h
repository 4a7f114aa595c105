/* smtp_client.h: sends one plain-text e-mail, blocking. Any thread.
 *
 * TLS is verified. Errors name the host, never the login. */
#pragma once

#include "base/cancel.h"
#include "base/field.h"

/* Whether an smtp:// connection must turn to TLS. One to smtps:// starts with it. */
enum smtp_starttls { STARTTLS_UNLESS_LOOPBACK, STARTTLS_REQUIRED, STARTTLS_NEVER };

struct smtp_server {
    const char *url;             /* smtp://host:587 or smtps://host */
    const char *user, *password; /* Optional. */
    const char *ca_file;         /* Optional: to trust in place of the system's certificates. */
    enum smtp_starttls starttls;
    int64_t timeout_ms; /* For the whole exchange. */
};

struct smtp_mail {
    const char *from; /* Bare addresses, which smtp_check_address accepts. */
    tide_texts to;
    const char *subject, *text; /* Any UTF-8: both are encoded, so neither can add a header. */
    int64_t date_ms;
};

/* True once the server has taken the mail. Otherwise TIDE_FAILED (a refusal for good, or no
 * trustworthy TLS), TIDE_TOO_LARGE, TIDE_CANCELLED, TIDE_TIMED_OUT or TIDE_UNAVAILABLE. The signal
 * and the timeout are noticed within a second. */
bool smtp_send(const struct smtp_server *server, const struct smtp_mail *mail,
               struct cancel *cancel, tide_error *err);

bool smtp_check_url(const char *url, tide_error *err);
bool smtp_check_address(const char *address, tide_error *err);
