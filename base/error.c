#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"

static const struct {
    const char *name;
    int http_status;
    int exit_status;
} codes[] = {
    [TIDE_OK] = {"ok", 200, 0},
    [TIDE_FAILED] = {"failed", 500, 1},
    [TIDE_INVALID] = {"invalid", 400, 2},
    [TIDE_TOO_LARGE] = {"too_large", 413, 2},
    [TIDE_NOT_FOUND] = {"not_found", 404, 2},
    [TIDE_CONFLICT] = {"conflict", 409, 1},
    [TIDE_UNAUTHENTICATED] = {"unauthenticated", 401, 1},
    [TIDE_FORBIDDEN] = {"forbidden", 403, 1},
    [TIDE_BUSY] = {"busy", 503, 1},
    [TIDE_UNAVAILABLE] = {"unavailable", 503, 1},
    [TIDE_TIMED_OUT] = {"timed_out", 503, 1},
    [TIDE_CANCELLED] = {"cancelled", 503, 1},
};

bool tide_fail(tide_error *err, tide_code code, const char *format, ...) {
    char text[sizeof err->text + 1]; /* One more, so that text_fit sees when it was too long. */
    va_list args;
    va_start(args, format);
    if (vsnprintf(text, sizeof text, format, args) < 0)
        text[0] = '\0';
    va_end(args);
    err->code = code;
    text_fit(err->text, sizeof err->text, text);
    return false;
}

bool tide_wrap(tide_error *err, const char *format, ...) {
    char context[sizeof err->text / 4]; /* The cause matters more than where it happened. */
    va_list args;
    va_start(args, format);
    if (vsnprintf(context, sizeof context, format, args) < 0)
        context[0] = '\0';
    va_end(args);
    return tide_fail(err, err->code, "%s: %s", context, err->text);
}

const char *tide_code_name(tide_code code) {
    return codes[code].name;
}

int tide_code_http_status(tide_code code) {
    return codes[code].http_status;
}

int tide_code_exit_status(tide_code code) {
    return codes[code].exit_status;
}
