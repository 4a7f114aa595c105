#include "app/node.h"

#include <limits.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"

static char *name_after_host(const char *suffix) {
    char host[HOST_NAME_MAX + 1] = "";
    return mem_format("%s-%s", gethostname(host, HOST_NAME_MAX) == 0 ? host : "node", suffix);
}

char *node_foreground_name(void) {
    FREED char *suffix = mem_format("run-%d", (int)getpid());
    return name_after_host(suffix);
}

static bool lock(const char *guarded, const char *suffix, const char *rule, tide_error *err) {
    FREED char *real = realpath(guarded, NULL); /* Two links to one file are one store. */
    FREED char *path = mem_format("%s%s", real ? real : guarded, suffix);
    if (file_lock_for_life(path, err))
        return true;
    if (err->code == TIDE_CONFLICT)
        tide_fail(err, TIDE_CONFLICT, "another `tidemark serve` is already using %s; %s", guarded,
                  rule);
    return false;
}

char *node_claim(const struct settings *settings, tide_error *err) {
    const char *folder = settings->core->data_dir;
    const char *sqlite_file = settings_sqlite_file(settings);
    struct digest random;
    if (!file_make_folder(folder, err) ||
        (sqlite_file &&
         !lock(sqlite_file, "-serve.lock", "an SQLite store takes only one daemon", err)) ||
        !lock(folder, "/serve.lock", "each daemon needs a data_dir of its own", err) ||
        !digest_random(&random, err))
        return NULL;
    FREED char *suffix = mem_format("%.8s", random.hex);
    FREED char *fresh = name_after_host(suffix);
    FREED char *path = mem_format("%s/node-id", folder);
    return file_read_or_create(path, fresh, err);
}
