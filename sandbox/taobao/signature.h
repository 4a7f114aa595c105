/* signature.h: the signature that a call should carry. Pure. It shares nothing with the client's
 * signer, so that one mistake cannot pass on both sides. */
#pragma once

#include <jansson.h>

#include "base/digest.h"

/* A parameter that is only white space counts as absent, and is not signed. */
bool signature_ignores(const char *text);
/* `params` holds strings, with `sign_method` among them. */
bool signature_compute(json_t *params, const char *secret, struct digest *signature,
                       tide_error *err);
