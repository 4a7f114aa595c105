/* error.h: the one error type. Public; any thread.
 *
 * The caller owns the error, so failing never allocates. `tide_fail` starts it, `tide_wrap` adds
 * context on the way out, and only the outermost caller logs or shows it. */
#pragma once

#include <stdbool.h>

#define TIDE_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* What a caller can do about an error. The exit code and the HTTP status follow from it. */
typedef enum tide_code {
    TIDE_OK,
    TIDE_FAILED,          /* The work failed. */
    TIDE_INVALID,         /* The input is wrong; the same input will never work. */
    TIDE_TOO_LARGE,       /* The input is past a stated limit. */
    TIDE_NOT_FOUND,       /* The thing named does not exist. */
    TIDE_CONFLICT,        /* It already exists, or its state forbids this. */
    TIDE_UNAUTHENTICATED, /* We do not know who is asking. */
    TIDE_FORBIDDEN,       /* We do, and they may not. */
    TIDE_BUSY,            /* A lock or a bounded queue was taken; nothing was changed. */
    TIDE_UNAVAILABLE,     /* A database, disk or peer is away. */
    TIDE_TIMED_OUT,       /* A peer did not answer in time; it may have done the work. */
    TIDE_CANCELLED,       /* The cancel signal ended the wait. */
} tide_code;

typedef struct tide_error {
    tide_code code;
    char text[2048]; /* Valid UTF-8. A longer text is shortened and marked. */
} tide_error;

/* Sets the code and the text. Returns false. The arguments may point into `err`. */
bool tide_fail(tide_error *err, tide_code code, const char *format, ...) TIDE_PRINTF(3);
/* Prefixes the text with "context: ". Returns false. */
bool tide_wrap(tide_error *err, const char *format, ...) TIDE_PRINTF(2);

/* "not_found", as in API replies. */
const char *tide_code_name(tide_code code);
int tide_code_http_status(tide_code code);
/* 0 for success, 2 when the user must change what they typed, else 1. */
int tide_code_exit_status(tide_code code);
