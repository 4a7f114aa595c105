/* file.h: small files and folders. Blocking; any thread. */
#pragma once

#include "base/buf.h"

/* `CLOSED int fd = open(...)` closes it by scope. Sync what you wrote: this reports nothing. */
#define CLOSED __attribute__((cleanup(file_close_held)))
void file_close_held(const int *fd);

/* Appends the whole file. TIDE_NOT_FOUND if there is none, TIDE_TOO_LARGE past `limit` bytes. */
bool file_read(const char *path, size_t limit, struct buf *out, tide_error *err);
/* Writes `text` and a newline, durably and for its owner's eyes only, unless the file exists. */
bool file_create(const char *path, const char *text, tide_error *err);
/* Reads the one word that `path` holds, first creating it with `initial` if there is no such file.
 * Of two processes that race, both get the same word. */
char *file_read_or_create(const char *path, const char *initial, tide_error *err);
/* Creates the folder and its parents, for their owner only, unless they exist. */
bool file_make_folder(const char *path, tide_error *err);
/* The folder that holds `path`. The caller frees it. */
char *file_folder_of(const char *path);
/* Locks `path` until the process ends. TIDE_CONFLICT if another process has. */
bool file_lock_for_life(const char *path, tide_error *err);
