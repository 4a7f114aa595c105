#include "sql/server_url.h"

#include <curl/curl.h>
#include <string.h>

#include "base/secret.h"
#include "base/text.h"

#define SHAPE "mysql://user:password@host:3306/name"

enum { DEFAULT_PORT = 3306 };

void server_url_free(struct server_url *url) {
    char *texts[] = {url->shown,    url->user,   url->password, url->host,
                     url->database, url->socket, url->tls_ca};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);
    free(url);
}

static bool refuse_shape(const char *problem, tide_error *err) {
    return tide_fail(err, TIDE_INVALID,
                     "%s: expected " SHAPE ", with any @ # / ? %% or blank in the password "
                     "percent-encoded as %%40 %%23 %%2F %%3F %%25 %%20",
                     problem);
}

/* With a bare @ # / or ? in the password, the rest of it would pass for the host or the name, and
 * be shown. So there must be one @, with none of those before it. */
static bool hide_password(struct server_url *url, const char *text, tide_error *err) {
    const char *login = text + strlen("mysql://");
    const char *at = login + strcspn(login, "@#/?");
    if (*at != '@' || strpbrk(at + 1, "@#"))
        return refuse_shape("cannot tell where the user and password end", err);
    int shown_length = (int)(login + strcspn(login, ":@") - text);
    url->shown = mem_format("%.*s%s", shown_length, text, at);
    return true;
}

/* A copy of one part, "" if the URL has none, or NULL if it cannot be decoded. */
static char *part_of(CURLU *parsed, CURLUPart part, unsigned flags) {
    char *text = NULL;
    if (curl_url_get(parsed, part, &text, flags) == CURLUE_URLDECODE)
        return NULL;
    char *copy = mem_strdup(text ? text : "");
    curl_free(text);
    return copy;
}

static bool set_tls(struct server_url *url, const char *value, tide_error *err) {
    static const char *const modes[] = {[TLS_OFF] = "off",
                                        [TLS_PREFERRED] = "preferred",
                                        [TLS_REQUIRED] = "required",
                                        [TLS_VERIFY] = "verify"};
    for (url->tls = TLS_OFF; url->tls <= TLS_VERIFY; url->tls++)
        if (text_equal(value, modes[url->tls]))
            return true;
    return tide_fail(err, TIDE_INVALID, "tls must be off, preferred, required or verify");
}

static bool set_path(char **path, const char *name, const char *value, tide_error *err) {
    char *decoded = curl_easy_unescape(NULL, value, 0, NULL);
    mem_require(decoded != NULL);
    mem_replace(path, decoded);
    curl_free(decoded);
    return **path || tide_fail(err, TIDE_INVALID, "%s needs a path", name);
}

static bool read_option(struct server_url *url, char *option, tide_error *err) {
    const char *name = strsep(&option, "=");
    const char *value = option ? option : "";
    if (text_equal(name, "tls"))
        return set_tls(url, value, err);
    if (text_equal(name, "tls_ca"))
        return set_path(&url->tls_ca, name, value, err);
    if (text_equal(name, "socket"))
        return set_path(&url->socket, name, value, err);
    return tide_fail(err, TIDE_INVALID,
                     "unknown option \"%.40s\": the options are tls, tls_ca and socket", name);
}

static bool read_options(struct server_url *url, char *query, tide_error *err) {
    for (char *option; (option = strsep(&query, "&"));)
        if (*option && !read_option(url, option, err))
            return false;
    if (url->tls == TLS_UNSAID)
        url->tls = url->tls_ca ? TLS_VERIFY : url->socket ? TLS_OFF : TLS_PREFERRED;
    if (url->tls_ca && url->tls != TLS_VERIFY)
        return tide_fail(err, TIDE_INVALID, "tls_ca is used only with tls=verify");
    return true;
}

static bool read_parts(struct server_url *url, CURLU *parsed, tide_error *err) {
    FREED char *host = part_of(parsed, CURLUPART_HOST, 0);
    FREED char *port = part_of(parsed, CURLUPART_PORT, 0);
    FREED char *path = part_of(parsed, CURLUPART_PATH, CURLU_URLDECODE);
    FREED char *query = part_of(parsed, CURLUPART_QUERY, 0);
    url->user = part_of(parsed, CURLUPART_USER, CURLU_URLDECODE);
    url->password = part_of(parsed, CURLUPART_PASSWORD, CURLU_URLDECODE);
    secret_remember(url->password);
    if (!host || !port || !path || !url->user || !url->password)
        return refuse_shape("it encodes a control character", err);
    if (!*url->user)
        return refuse_shape("it names no user", err);
    if (strlen(path) < 2 || strchr(path + 1, '/'))
        return refuse_shape("it must name one database", err);
    bool is_ipv6 = host[0] == '[';
    url->host = is_ipv6 ? mem_strndup(host + 1, strlen(host) - 2) : mem_strdup(host);
    url->port = *port ? (unsigned)strtoul(port, NULL, 10) : DEFAULT_PORT;
    url->database = mem_strdup(path + 1);
    if (url->port == 0)
        return refuse_shape("its port is 0", err);
    return read_options(url, query, err);
}

static bool read_url(struct server_url *url, const char *text, tide_error *err) {
    CURLU *parsed = curl_url();
    mem_require(parsed != NULL);
    CURLUcode code = curl_url_set(parsed, CURLUPART_URL, text, CURLU_NON_SUPPORT_SCHEME);
    bool read = code == CURLUE_OK ? read_parts(url, parsed, err)
                                  : refuse_shape(curl_url_strerror(code), err);
    curl_url_cleanup(parsed);
    return read;
}

struct server_url *server_url_parse(const char *text, tide_error *err) {
    SCOPED(server_url) *url = mem_alloc(sizeof *url);
    if (hide_password(url, text, err) && read_url(url, text, err))
        return TAKE(url);
    tide_wrap(err, "MySQL URL");
    return NULL;
}
