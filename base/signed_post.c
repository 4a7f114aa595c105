#include "base/signed_post.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "base/digest.h"
#include "base/mem.h"

bool signed_post_headers(const char *secret, int64_t now_ms, const char *body, char **timestamp,
                         char **signature, tide_error *err) {
    FREED char *message = mem_format("%" PRId64 ".%s", now_ms / SECOND_MS, body);
    struct digest mac;
    if (!digest_hmac(DIGEST_SHA256, secret, message, strlen(message), &mac, err))
        return false;
    for (char *digit = mac.hex; *digit; digit++)
        *digit = (char)tolower(*digit);
    *timestamp = mem_format("X-Tidemark-Timestamp: %" PRId64, now_ms / SECOND_MS);
    *signature = mem_format("X-Tidemark-Signature: sha256=%s", mac.hex);
    return true;
}
