#include "scheduler/transfer/scripts.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "conf/yaml_write.h"
#include "scheduler/transfer/draft.h"

#define SECTION_FILE "scripts.yaml"

enum { NO_GLUE = -1, LARGEST_SOURCE = 16 << 20 };

static const char *const suffixes[] = {
    [GLUE_SHELL] = "sh", [GLUE_PYTHON] = "py", [GLUE_PYTHON2] = "py",
    [GLUE_PHP] = "php",  [GLUE_NODE] = "js",   [GLUE_POWERSHELL] = "ps1",
};

static int glue_of(const struct source_job *job) {
    for (int i = 0; xxl_glue_types[i]; i++)
        if (text_equal(xxl_glue_types[i], job->glue_type))
            return i;
    return NO_GLUE;
}

bool scripts_has_one(const struct source_job *job) {
    return !text_equal(job->glue_type, "BEAN");
}

char *scripts_name(const struct source_job *job) {
    return mem_format("xxl-%" PRId64, job->id);
}

/* Without the last newline, which file_create adds. The caller frees it. */
static char *body_of(const char *text) {
    size_t length = strlen(text);
    return mem_strndup(text, length - (length > 0 && text[length - 1] == '\n'));
}

static bool is_same_code(const char *a, const char *b) {
    FREED char *first = body_of(a);
    FREED char *second = body_of(b);
    return text_equal(first, second);
}

static bool file_holds(const char *path, const char *code) {
    SCOPED(buf) held = {0};
    tide_error unreadable; /* Then it does not. */
    return file_read(path, LARGEST_SOURCE, &held, &unreadable) &&
           is_same_code(buf_text(&held), code);
}

void scripts_review(const struct xxl_config *config, const struct source_job *job, json_t *notes) {
    FREED char *name = scripts_name(job);
    const struct xxl_script *script = xxl_find_script(config, name);
    if (glue_of(job) == NO_GLUE)
        note_add(notes, "no equivalent",
                 "It is %.50s code, which Tidemark cannot send. Make it a handler, or a script "
                 "named %s; --scripts FOLDER writes it out.",
                 job->glue_type, name);
    else if (!script)
        note_add(notes, "script",
                 "It needs the script %s in `xxl.scripts`; --scripts FOLDER writes both.", name);
    else if (script->file ? !file_holds(script->file, job->glue_source)
                          : !is_same_code(script->source, job->glue_source))
        note_add(notes, "script", "The configuration's %s is not the code that xxl-job has now.",
                 name);
}

static bool write_script(const struct source_job *job, const char *folder, json_t *entries,
                         json_t *notes, tide_error *err) {
    int glue = glue_of(job);
    FREED char *name = scripts_name(job);
    FREED char *path =
        mem_format("%s/%s.%s", folder, name, glue == NO_GLUE ? "groovy" : suffixes[glue]);
    FREED char *body = body_of(job->glue_source);
    if (!file_create(path, body, err))
        return false;
    if (!file_holds(path, job->glue_source))
        note_add(notes, "script", "%s differs from xxl-job's, and is left as it is.", path);
    if (glue != NO_GLUE)
        json_put(entries, name,
                 json_pack("{ss so}", "type", xxl_glue_names[glue], "file", json_text(path)));
    return true;
}

static bool write_section(json_t *entries, const char *folder, json_t *notes, tide_error *err) {
    json_auto_t *section = json_pack("{s{sO}}", "xxl", "scripts", entries);
    FREED char *yaml = yaml_write(section);
    FREED char *body = body_of(yaml);
    FREED char *path = mem_format("%s/" SECTION_FILE, folder);
    if (unlink(path) != 0 && errno != ENOENT)
        return tide_fail(err, TIDE_FAILED, "cannot replace %s: %s", path, strerror(errno));
    note_add(notes, "script", "Read the scripts, then add the section in %s to the configuration.",
             path);
    return file_create(path, body, err);
}

bool scripts_write(const struct source *source, const char *folder, json_t *notes,
                   tide_error *err) {
    if (!file_make_folder(folder, err))
        return false;
    /* The section must hold wherever the configuration file is. */
    FREED char *absolute = realpath(folder, NULL);
    if (!absolute)
        return tide_fail(err, TIDE_FAILED, "cannot find %s: %s", folder, strerror(errno));
    json_auto_t *entries = json_object();
    const struct source_job *jobs = source->jobs.items;
    for (size_t i = 0; i < source->jobs.count; i++)
        if (scripts_has_one(&jobs[i]) && !write_script(&jobs[i], absolute, entries, notes, err))
            return false;
    return json_object_size(entries) == 0 || write_section(entries, absolute, notes, err);
}
