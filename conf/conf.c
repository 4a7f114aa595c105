#include "conf/conf.h"

#include <errno.h>
#include <string.h>

#include "base/file.h"
#include "conf/yaml_json.h"

static char *absolute(const char *path, tide_error *err) {
    char *resolved = realpath(path, NULL);
    if (!resolved)
        tide_fail(err, TIDE_INVALID, "cannot read %s: %s", path, strerror(errno));
    return resolved;
}

static bool read_file(struct conf *conf, tide_error *err) {
    if (!file_read(conf->name, CONF_SIZE_LIMIT, &conf->text, err))
        return tide_fail(err, TIDE_INVALID, "%s", err->text);
    /* Only the folder is resolved: a file that is a link has its paths beside the link. */
    FREED char *folder = file_folder_of(conf->name);
    if (!(conf->folder = absolute(folder, err)))
        return false;
    conf->path = mem_format("%s/%s", conf->folder, basename(conf->name));
    size_t line = 0;
    conf->root = yaml_json_read(&conf->text, YAML_FROM_CONFIGURATION, &line, err);
    return conf->root || tide_wrap(err, "%s:%zu", conf->name, line);
}

struct conf *conf_load(const char *name, tide_error *err) {
    SCOPED(conf) *conf = mem_alloc(sizeof *conf);
    conf->name = mem_strdup(name);
    if (name)
        return read_file(conf, err) ? TAKE(conf) : NULL;
    conf->root = json_object();
    conf->folder = absolute(".", err);
    return conf->folder ? TAKE(conf) : NULL;
}

void conf_free(struct conf *conf) {
    if (!conf)
        return;
    free(conf->name);
    free(conf->path);
    free(conf->folder);
    json_decref(conf->root);
    buf_drop(&conf->text);
    free(conf);
}

bool conf_reads_variable(const struct conf *conf, const char *name) {
    const char *text = buf_text(&conf->text);
    FREED char *opening = mem_format("${%s", name);
    size_t length = strlen(opening);
    for (const char *at = text; (at = strstr(at, opening)); at += length)
        if ((at == text || at[-1] != '$') && (at[length] == '}' || at[length] == ':'))
            return true;
    return false;
}

bool conf_blame(const struct conf *conf, tide_error *err) {
    if (!conf->name)
        return false;
    size_t line = yaml_json_line_of(&conf->text, err->text);
    return line ? tide_wrap(err, "%s:%zu", conf->name, line) : tide_wrap(err, "%s", conf->name);
}
