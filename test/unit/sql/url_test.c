#include <string.h>

#include "base/secret.h"
#include "sql/server_url.h"
#include "test/unit/sql/fixture.h"

static struct server_url *parse(const char *text) {
    struct server_url *url = NULL;
    assert_succeeds(url = server_url_parse(text, &err));
    return url;
}

TEST(a_url_is_percent_decoded_and_its_password_is_a_secret) {
    SCOPED(server_url) *url =
        parse("mysql://ops%40hq:p%40ss%23%2F:w+;rd@[::1]:3307/my%2Ddb?tls_ca=/a%20b+c.pem");
    assert_string_equal(url->user, "ops@hq");
    assert_string_equal(url->password, "p@ss#/:w+;rd");
    assert_string_equal(url->host, "::1");
    assert_int_equal(url->port, 3307);
    assert_string_equal(url->database, "my-db");
    assert_string_equal(url->tls_ca, "/a b+c.pem");
    assert_int_equal(url->tls, TLS_VERIFY);
    assert_string_equal(url->shown, "mysql://ops%40hq@[::1]:3307/my%2Ddb?tls_ca=/a%20b+c.pem");
    FREED char *scrubbed = secret_safe_copy("it is p@ss#/:w+;rd", 100);
    assert_string_equal(scrubbed, "it is ***");
}

TEST(a_short_url_takes_the_defaults) {
    SCOPED(server_url) *url = parse("mysql://ops@localhost/shop");
    assert_string_equal(url->password, "");
    assert_int_equal(url->port, 3306);
    assert_null(url->socket);
    assert_int_equal(url->tls, TLS_PREFERRED);
}

TEST(a_bad_url_is_refused_without_any_part_of_its_password) {
    static const struct {
        const char *url, *words;
    } cases[] = {
        {"", "sqlite:PATH or mysql://"},
        {"postgres://u:XYZ@localhost/d", "sqlite:PATH or mysql://"},
        {"sqlite:", "path of a file"},
        {"sqlite::memory:", "path of a file"},
        {"sqlite:file:a.db?mode=memory", "path of a file"},
        {"mysql://u:XYZ@XYZ@localhost/d", "%40"},
        {"mysql://u:XYZ#XYZ@localhost/d", "%23"},
        {"mysql://u:12/XYZ@localhost/d", "%2F"},
        {"mysql://u:12?XYZ@localhost/d", "%3F"},
        {"mysql://u:a@XYZ/d?XYZ@localhost/d", "%40"},
        {"mysql://u:XYZ XYZ@localhost/d", "%20"},
        {"mysql://u:XYZ%00@localhost/d", "control character"},
        {"mysql://u:XYZ", "user and password"},
        {"mysql://:XYZ@localhost/d", "no user"},
        {"mysql://u:XYZ@localhost", "one database"},
        {"mysql://u:XYZ@localhost/a/b", "one database"},
        {"mysql://u:XYZ@/d", "expected mysql://"},
        {"mysql://u:XYZ@localhost:99999/d", "expected mysql://"},
        {"mysql://u:XYZ@localhost:0/d", "expected mysql://"},
        {"mysql://u@localhost/d?password=XYZ", "unknown option \"password\""},
        {"mysql://u:XYZ@localhost/d?tls=true", "off, preferred, required or verify"},
        {"mysql://u:XYZ@localhost/d?tls=off&tls_ca=a.pem", "only with tls=verify"},
        {"mysql://u:XYZ@localhost/d?socket", "socket needs a path"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        tide_error err = {0};
        if (db_pool_new(cases[i].url, (struct db_options){.connections = 1}, &err))
            fail_msg("accepted %s", cases[i].url);
        assert_int_equal(err.code, TIDE_INVALID);
        assert_contains(err.text, cases[i].words);
        assert_null(strstr(err.text, "XYZ"));
    }
}
