#include "base/base64.h"

#include <openssl/evp.h>

void base64_add(struct buf *out, const void *bytes, size_t length) {
    FREED unsigned char *text = mem_alloc((length + 2) / 3 * 4 + 1);
    buf_add(out, text, (size_t)EVP_EncodeBlock(text, bytes, (int)length));
}
