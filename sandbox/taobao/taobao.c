#include "sandbox/taobao/taobao.h"

bool taobao_init(struct taobao *taobao, const char *app_key, const char *app_secret, int64_t seed,
                 tide_error *err) {
    taobao->app_key = app_key;
    taobao->app_secret = app_secret;
    taobao->faults.random.state = ~(uint64_t)seed;
    market_init(&taobao->market, &taobao->switches, seed, clock_wall_ms(clock_system()));
    stats_reset(&taobao->stats);
    return (taobao->beijing = zone_get("Asia/Shanghai", err)) &&
           switches_parse(NULL, &taobao->switches, err);
}

void taobao_drop(struct taobao *taobao) {
    json_decref(taobao->switches_given);
    market_drop(&taobao->market);
    faults_clear(&taobao->faults);
    stats_drop(&taobao->stats);
}

void taobao_catch_up(struct taobao *taobao) {
    market_advance(&taobao->market, clock_wall_ms(clock_system()) + taobao->clock_shift_ms);
}
