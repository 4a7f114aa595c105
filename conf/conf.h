/* conf.h: reads a YAML file into JSON values, and finds the line of a value that is wrong.
 * It knows no key: field tables give the values their meaning. Any thread. */
#pragma once

#include <jansson.h>

#include "base/buf.h"

enum { CONF_SIZE_LIMIT = 32 << 20 };

struct conf {
    char *name;   /* As the user typed it; NULL when there is no file. */
    char *path;   /* Absolute; NULL when there is no file. */
    char *folder; /* What relative paths are under: the file's, or else the current one. */
    json_t *root; /* An object. */
    struct buf text;
};

/* `${VAR}` and `${VAR:-default}` in a value read the environment; `$${` is a plain `${`. With NULL
 * for `name` the configuration is empty. Errors are TIDE_INVALID and give the file and line. */
struct conf *conf_load(const char *name, tide_error *err);
void conf_free(struct conf *conf); /* Accepts NULL. */
DEFINE_DROP(conf, conf_free)

/* Whether the file reads that variable of the environment, if only in a comment. */
bool conf_reads_variable(const struct conf *conf, const char *name);

/* Prefixes an error that starts with a path, "jobs[2].cron: ...", with the file and the line of
 * that value, or of the nearest one that holds it. Returns false. */
bool conf_blame(const struct conf *conf, tide_error *err);
