#include "base/zone.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/sync.h"
#include "base/text.h"
#include "base/zone_name.h"
#include "base/zone_table.h"

enum { FILE_LIMIT_BYTES = 256 * 1024 }; /* Real ones are under 4 KiB. */

struct zone {
    const char *name;
    struct zone_table table;
    const struct zone *next;
};

static const struct zone utc = {.name = "UTC"};

/* The zones read so far, at most one for each file. A zone never changes, so only this list needs
 * the lock. */
static const struct zone *known = &utc;
static pthread_mutex_t known_mutex = PTHREAD_MUTEX_INITIALIZER;

static const char *zone_folder(void) {
    const char *folder = getenv("TZDIR");
    return folder && *folder ? folder : "/usr/share/zoneinfo";
}

static bool is_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static bool read_table(const char *path, struct zone_table *table, tide_error *err) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        return tide_fail(err, TIDE_FAILED, "%s", strerror(errno));
    FREED char *bytes = mem_alloc(FILE_LIMIT_BYTES);
    size_t length = fread(bytes, 1, FILE_LIMIT_BYTES, file);
    bool failed = ferror(file);
    if (fclose(file) != 0 || failed)
        return tide_fail(err, TIDE_FAILED, "%s", strerror(errno));
    return zone_table_parse(bytes, length, table, err);
}

static struct zone *zone_load(const char *name, tide_error *err) {
    FREED char *path = mem_format("%s/%s", zone_folder(), name);
    if (!zone_name_is_well_formed(name) || !is_file(path)) {
        zone_name_refuse(name, zone_folder(), err);
        return NULL;
    }
    struct zone_table table = {0};
    if (!read_table(path, &table, err)) {
        zone_table_drop(&table);
        tide_wrap(err, "cannot use the zone file %s", path);
        return NULL;
    }
    struct zone *zone = mem_alloc(sizeof *zone);
    *zone = (struct zone){.name = mem_strdup(name), .table = table};
    return zone;
}

const struct zone *zone_get(const char *name, tide_error *err) {
    LOCKED(&known_mutex);
    for (const struct zone *zone = known; zone; zone = zone->next)
        if (text_equal(zone->name, name))
            return zone;
    struct zone *loaded = zone_load(name, err);
    if (loaded) {
        loaded->next = known;
        known = loaded;
    }
    return loaded;
}

const struct zone *zone_utc(void) {
    return &utc;
}

const char *zone_name(const struct zone *zone) {
    return zone->name;
}

struct zone_span zone_span_at(const struct zone *zone, int64_t utc_seconds) {
    return zone_table_span_at(&zone->table, utc_seconds);
}

int zone_offset_seconds(const struct zone *zone, int64_t utc_seconds) {
    return zone_span_at(zone, utc_seconds).offset_seconds;
}

struct zone_instants zone_resolve(const struct zone *zone, int64_t local_seconds) {
    struct zone_span span = zone_span_at(zone, local_seconds - ZONE_OFFSET_LIMIT_SECONDS);
    while (local_seconds - span.offset_seconds >= span.end)
        span = zone_span_at(zone, span.end);
    int64_t instant = local_seconds - span.offset_seconds;
    if (instant < span.start)
        return (struct zone_instants){span.start, span.start, .skipped = true};
    struct zone_instants instants = {.first = instant, .last = instant};
    while (span.end < local_seconds + ZONE_OFFSET_LIMIT_SECONDS) {
        span = zone_span_at(zone, span.end);
        instant = local_seconds - span.offset_seconds;
        if (instant >= span.start && instant < span.end)
            instants.last = instant;
    }
    return instants;
}
