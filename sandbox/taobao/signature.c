#include "sandbox/taobao/signature.h"

#include <string.h>

#include "base/buf.h"
#include "base/json.h"
#include "base/text.h"

bool signature_ignores(const char *text) {
    return !text[strspn(text, " \t\n\v\f\r")];
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void join(json_t *params, struct buf *joined) {
    FREED const char **names = mem_array(json_object_size(params), sizeof *names);
    size_t count = 0;
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (params, name, value)
        if (!text_equal(name, "sign") && !signature_ignores(name) &&
            !signature_ignores(json_string_value(value)))
            names[count++] = name;
    qsort(names, count, sizeof *names, compare_names);
    for (size_t i = 0; i < count; i++) {
        buf_add_text(joined, names[i]);
        buf_add_text(joined, json_get_text(params, names[i]));
    }
}

bool signature_compute(json_t *params, const char *secret, struct digest *signature,
                       tide_error *err) {
    const char *method = json_get_text(params, "sign_method");
    SCOPED(buf) joined = {0};
    join(params, &joined);
    if (text_equal(method, "hmac"))
        return digest_hmac(DIGEST_MD5, secret, joined.data, joined.length, signature, err);
    if (text_equal(method, "hmac-sha256"))
        return digest_hmac(DIGEST_SHA256, secret, joined.data, joined.length, signature, err);
    if (!text_equal(method, "md5"))
        return tide_fail(err, TIDE_INVALID, "sign_method must be md5, hmac or hmac-sha256");
    FREED char *wrapped = mem_format("%s%s%s", secret, buf_text(&joined), secret);
    return digest_hash(DIGEST_MD5, wrapped, strlen(wrapped), signature, err);
}
