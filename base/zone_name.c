#include "base/zone_name.h"

#include <ctype.h>
#include <glob.h>
#include <string.h>
#include <strings.h>

#include "base/mem.h"
#include "base/text.h"

enum { NAME_LIMIT = 64, TYPO_LIMIT = 2 };

/* What people write for the time in mainland China. */
static const char *const shanghai_aliases[] = {
    "Asia/Beijing", "Asia/Peking", "Beijing",  "China",    "CST",      "CTT",    "GMT+8",
    "GMT+08",       "GMT+08:00",   "GMT+8:00", "UTC+8",    "UTC+08",   "+08:00", "+0800",
    "+8",           "UTC+08:00",   "北京",     "北京时间", "UTC+8:00",
};

bool zone_name_is_well_formed(const char *name) {
    if (strnlen(name, NAME_LIMIT + 1) > NAME_LIMIT)
        return false;
    for (;; name++) {
        if (!isupper((unsigned char)*name))
            return false;
        while (isalnum((unsigned char)*name) || *name == '_' || *name == '+' || *name == '-')
            name++;
        if (*name != '/')
            return *name == '\0';
    }
}

/* Finds the paths in `folder` down to the deepest names, such as America/Indiana/Knox. Folders
 * end in a slash, and so are not well formed. */
static void list_paths(const char *folder, glob_t *paths) {
    static const char *const patterns[] = {"[A-Z]*", "[A-Z]*/*", "[A-Z]*/*/*"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        FREED char *pattern = mem_format("%s/%s", folder, patterns[i]);
        int flags = GLOB_MARK | (i > 0 ? GLOB_APPEND : 0);
        mem_require(glob(pattern, flags, NULL, paths) != GLOB_NOSPACE);
    }
}

static const char *city_of(const char *name) {
    const char *slash = strrchr(name, '/');
    return slash ? slash + 1 : name;
}

static const char *likeliest(const char *typed, const glob_t *paths, size_t prefix_length) {
    for (size_t i = 0; i < COUNT_OF(shanghai_aliases); i++)
        if (strcasecmp(typed, shanghai_aliases[i]) == 0)
            return "Asia/Shanghai";
    struct nearest nearest = {.typed = typed};
    const char *same_city = NULL;
    for (size_t i = 0; i < paths->gl_pathc; i++) {
        const char *name = paths->gl_pathv[i] + prefix_length;
        if (!zone_name_is_well_formed(name))
            continue;
        nearest_offer(&nearest, name);
        /* Etc/GMT+5 is five hours west, the opposite of what `GMT+5` means to people. */
        if (!text_starts_with(name, "Etc/") && strcasecmp(city_of(name), city_of(typed)) == 0)
            same_city = name;
    }
    /* Abbreviations and offsets lie a letter apart and mean quite different things. */
    size_t limit = strchr(typed, '/') ? TYPO_LIMIT : 0;
    return nearest.best && nearest.distance <= limit ? nearest.best : same_city;
}

bool zone_name_refuse(const char *name, const char *folder, tide_error *err) {
    glob_t paths = {0};
    list_paths(folder, &paths);
    FREED char *typed = text_trimmed(name);
    const char *meant = likeliest(typed, &paths, strlen(folder) + 1);
    if (paths.gl_pathc == 0)
        tide_fail(err, TIDE_INVALID, "%s holds no zone files; install tzdata, or set TZDIR",
                  folder);
    else if (meant)
        tide_fail(err, TIDE_INVALID, "did you mean \"%s\"?", meant);
    else
        tide_fail(err, TIDE_INVALID, "write an IANA name, such as \"Asia/Shanghai\" or \"UTC\"");
    globfree(&paths);
    return tide_wrap(err, "unknown time zone \"%.*s\"", NAME_LIMIT, name);
}
