#include "test/unit/cron/support.h"

const struct zone *zone_named(const char *name) {
    const struct zone *zone = NULL;
    assert_succeeds(zone = zone_get(name, &err));
    return zone;
}

struct cron *parsed(const char *expression) {
    tide_error err = {0};
    struct cron *cron = cron_parse(expression, &err);
    if (!cron)
        fail_msg("%s: %s", expression, err.text);
    return cron;
}

int64_t instant_ms(const char *text) {
    int64_t ms = 0;
    assert_succeeds(time_parse(text, zone_utc(), &ms, &err));
    return ms;
}

char *fires_text(const struct cron *cron, const struct zone *zone, int64_t after_ms, int count) {
    SCOPED(buf) fires = {0};
    for (int i = 0; i < count && (after_ms = cron_next(cron, zone, after_ms)) != NEVER_MS; i++)
        buf_printf(&fires, "%s%s", i ? " " : "", time_iso(after_ms, zone).text);
    return mem_strdup(fires.length ? fires.data : "none");
}
