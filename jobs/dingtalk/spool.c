#include "jobs/dingtalk/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

struct record {
    int64_t number;
    size_t length; /* Of the bytes that follow. */
};

static const char *scratch_folder(void) {
    const char *folder = getenv("TMPDIR");
    if (folder && *folder)
        return folder;
    return access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
}

bool scratch_fail(tide_error *err) {
    const char *cause = strerror(errno);
    return tide_fail(err, TIDE_FAILED,
                     "cannot keep a scratch file in %s: %s; TMPDIR can name another folder",
                     scratch_folder(), cause);
}

int scratch_open(tide_error *err) {
    FREED char *path = mem_format("%s/tidemark-sync-XXXXXX", scratch_folder());
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd >= 0 && unlink(path) == 0)
        return fd;
    scratch_fail(err);
    if (fd >= 0)
        close(fd);
    return -1;
}

void spool_drop(struct spool *spool) {
    if (spool->file)
        (void)fclose(spool->file); /* Nobody will read it. */
    free(spool->ends);
    *spool = (struct spool){0};
}

static off_t start_of(const struct spool *spool, size_t part) {
    return part ? spool->ends[part - 1] : 0;
}

bool spool_begin(struct spool *spool, size_t part, tide_error *err) {
    if (!spool->file) {
        int fd = scratch_open(err);
        if (fd < 0)
            return false;
        spool->file = fdopen(fd, "w+");
        mem_require(spool->file != NULL);
    }
    spool->parts = part + 1;
    spool->ends = mem_resize(spool->ends, spool->parts, sizeof *spool->ends);
    spool->ends[part] = start_of(spool, part);
    return fseeko(spool->file, spool->ends[part], SEEK_SET) == 0 || scratch_fail(err);
}

bool spool_add(struct spool *spool, int64_t number, const char *bytes, size_t length,
               tide_error *err) {
    spool->ends[spool->parts - 1] += (off_t)(sizeof(struct record) + length);
    return (fwrite(&(struct record){number, length}, sizeof(struct record), 1, spool->file) == 1 &&
            fwrite(bytes, 1, length, spool->file) == length) ||
           scratch_fail(err);
}

bool spool_walk(struct spool *spool, size_t part, row_visitor *visit, void *arg, tide_error *err) {
    off_t at = start_of(spool, part);
    if (fseeko(spool->file, at, SEEK_SET) != 0)
        return scratch_fail(err);
    while (at < spool->ends[part]) {
        struct record record;
        if (fread(&record, sizeof record, 1, spool->file) != 1)
            return scratch_fail(err);
        FREED char *bytes = mem_alloc(record.length + 1);
        if (fread(bytes, 1, record.length, spool->file) != record.length)
            return scratch_fail(err);
        if (!visit(record.number, bytes, arg, err))
            return false;
        at += (off_t)(sizeof record + record.length);
    }
    return true;
}
