#include "sandbox/taobao/throttle.h"

#include <inttypes.h>

#include "sandbox/taobao/beijing.h"

void throttle_ban(struct throttle *throttle, enum api api, struct ban ban) {
    for (enum api each = API_ANY; each < API_COUNT; each++)
        if (api == API_ANY || api == each)
            throttle->bans[each] = ban;
}

bool throttle_is_banned(const struct throttle *throttle, const struct call *call) {
    return call->market->now_ms < throttle->bans[call->api].until_ms;
}

/* The ban that one more call earns, which may be over already. */
static struct ban ban_earned(struct throttle *throttle, const struct market *market,
                             int64_t monotonic_ms) {
    const struct switches *switches = market->switches;
    if (switches->daily_quota && throttle->admitted_that_day >= switches->daily_quota)
        return (struct ban){BAN_APP, throttle->day_ms + DAY_MS};
    if (switches->calls_per_second &&
        meter_read(&throttle->admitted, monotonic_ms) >= switches->calls_per_second)
        return (struct ban){switches->ban_sub_code,
                            market->now_ms + switches->ban_seconds * SECOND_MS};
    return (struct ban){0};
}

static bool refuse(struct call *call, struct ban ban) {
    int64_t seconds = (ban.until_ms - call->market->now_ms + SECOND_MS - 1) / SECOND_MS;
    FREED char *sub_msg = mem_format("This ban will last for %" PRId64 " more seconds", seconds);
    return call_refuse(call, 7, ban_sub_codes[ban.kind], sub_msg);
}

bool throttle_admit(struct throttle *throttle, struct call *call, int64_t monotonic_ms) {
    if (throttle_is_banned(throttle, call))
        return refuse(call, throttle->bans[call->api]);
    int64_t day_ms = beijing_midnight_ms(call->market->now_ms);
    if (day_ms != throttle->day_ms)
        throttle->admitted_that_day = 0;
    throttle->day_ms = day_ms;
    struct ban ban = ban_earned(throttle, call->market, monotonic_ms);
    if (ban.until_ms > call->market->now_ms) {
        bool is_for_one_api = ban.kind == BAN_API || ban.kind == BAN_APP_API;
        throttle_ban(throttle, is_for_one_api ? call->api : API_ANY, ban);
        return refuse(call, ban);
    }
    throttle->admitted_that_day++;
    meter_add(&throttle->admitted, monotonic_ms);
    return true;
}
