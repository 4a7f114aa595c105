#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

void file_close_held(const int *fd) {
    if (*fd >= 0)
        (void)close(*fd);
}

static bool fail_with_errno(const char *action, const char *path, tide_error *err) {
    return tide_fail(err, errno == ENOENT ? TIDE_NOT_FOUND : TIDE_FAILED, "cannot %s %s: %s",
                     action, path, strerror(errno));
}

bool file_read(const char *path, size_t limit, struct buf *out, tide_error *err) {
    CLOSED int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fail_with_errno("read", path, err);
    char block[16 << 10];
    size_t total = 0;
    for (ssize_t length; (length = TEMP_FAILURE_RETRY(read(fd, block, sizeof block))) != 0;) {
        if (length < 0)
            return fail_with_errno("read", path, err);
        total += (size_t)length;
        if (total > limit)
            return tide_fail(err, TIDE_TOO_LARGE, "%s is larger than %zu bytes", path, limit);
        buf_add(out, block, (size_t)length);
    }
    return true;
}

char *file_folder_of(const char *path) {
    FREED char *copy = mem_strdup(path);
    return mem_strdup(dirname(copy));
}

static bool sync_folder_of(const char *path) {
    FREED char *folder = file_folder_of(path);
    CLOSED int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return fd >= 0 && fsync(fd) == 0;
}

/* link() both publishes the whole file at once and refuses to replace one. */
bool file_create(const char *path, const char *text, tide_error *err) {
    FREED char *draft = mem_format("%s.XXXXXX", path);
    CLOSED int fd = mkostemp(draft, O_CLOEXEC);
    if (fd < 0)
        return fail_with_errno("create", path, err);
    bool created = dprintf(fd, "%s\n", text) > 0 && fsync(fd) == 0 &&
                   (link(draft, path) == 0 || errno == EEXIST) && sync_folder_of(path);
    if (!created)
        fail_with_errno("create", path, err);
    return unlink(draft) == 0 ? created : fail_with_errno("remove", draft, err);
}

char *file_read_or_create(const char *path, const char *initial, tide_error *err) {
    if (access(path, F_OK) != 0 && !file_create(path, initial, err))
        return NULL;
    SCOPED(buf) text = {0};
    if (!file_read(path, 4096, &text, err))
        return NULL;
    FREED char *word = text_trimmed(buf_text(&text));
    if (*word && text_is_utf8(word, strlen(word)))
        return TAKE(word);
    tide_fail(err, TIDE_INVALID, "%s is empty or damaged; remove it to have a new one made", path);
    return NULL;
}

bool file_make_folder(const char *path, tide_error *err) {
    struct stat status;
    if (stat(path, &status) == 0)
        return S_ISDIR(status.st_mode) || tide_fail(err, TIDE_INVALID, "%s is not a folder", path);
    FREED char *parent = file_folder_of(path);
    if (strcmp(parent, path) != 0 && !file_make_folder(parent, err))
        return false;
    return mkdir(path, 0700) == 0 || errno == EEXIST || fail_with_errno("create", path, err);
}

bool file_lock_for_life(const char *path, tide_error *err) {
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        return fail_with_errno("open", path, err);
    if (flock(fd, LOCK_EX | LOCK_NB) == 0)
        return true; /* Left open: the kernel unlocks it however the process ends. */
    if (errno == EWOULDBLOCK)
        tide_fail(err, TIDE_CONFLICT, "%s is locked", path);
    else
        fail_with_errno("lock", path, err);
    file_close_held(&fd);
    return false;
}
