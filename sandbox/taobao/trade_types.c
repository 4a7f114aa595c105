#include "sandbox/taobao/trade_types.h"

#include <string.h>

#include "base/mem.h"
#include "base/text.h"

enum { TYPE_FIXED, TYPE_AUCTION };

static const char default_filter[] = "guarantee_trade,auto_delivery,ec,cod,step";

static const struct {
    const char *name;
    int percent; /* Of generated orders. */
} documented[] = {
    [TYPE_FIXED] = {"fixed", 80},
    [TYPE_AUCTION] = {"auction", 1},
    {"auto_delivery", 2},
    {"ec", 1},
    {"cod", 2},
    {"step", 4},
    {"tmall_i18n", 4},
    {"eticket", 2},
    {"nopaid", 1},
    {"o2o_offlinetrade", 1},
    {"b2c_cod", 1},
    {"pre_auth_type", 1},
    {"independent_simple_trade", 0},
    {"independent_shop_trade", 0},
    {"game_equipment", 0},
    {"shopex_trade", 0},
    {"netcn_trade", 0},
    {"external_trade", 0},
    {"instant_trade", 0},
    {"hotel_trade", 0},
    {"super_market_trade", 0},
    {"super_market_cod_trade", 0},
    {"taohua", 0},
    {"waimai", 0},
    {"insurance_plus", 0},
    {"finance", 0},
    {"lazada", 0},
    {"fenxiao", 0},
};

void trade_types_init(struct trade_types *types) {
    for (types->count = 0; types->count < COUNT_OF(documented); types->count++)
        types->names[types->count] = mem_strdup(documented[types->count].name);
}

void trade_types_drop(struct trade_types *types) {
    while (types->count > 0)
        free(types->names[--types->count]);
}

/* Returns `types->count` for an unknown name. */
static size_t find(const struct trade_types *types, const char *name) {
    size_t type = 0;
    while (type < types->count && strcmp(types->names[type], name) != 0)
        type++;
    return type;
}

bool trade_types_learn(struct trade_types *types, const char *name, uint8_t *type,
                       tide_error *err) {
    if (text_equal(name, "guarantee_trade"))
        return tide_fail(err, TIDE_INVALID, "guarantee_trade is a filter: use fixed or auction");
    size_t found = find(types, name);
    if (found == TYPE_LIMIT)
        return tide_fail(err, TIDE_TOO_LARGE, "there are already %d types", TYPE_LIMIT);
    if (found == types->count)
        types->names[types->count++] = mem_strdup(name);
    *type = (uint8_t)found;
    return true;
}

uint8_t trade_types_pick(struct random *random) {
    int64_t roll = random_between(random, 1, 100);
    for (size_t type = 0; type < COUNT_OF(documented); type++)
        if ((roll -= documented[type].percent) <= 0)
            return (uint8_t)type;
    return TYPE_FIXED;
}

bool trade_types_select(const struct trade_types *types, const char *filter, bool knows_fenxiao,
                        uint64_t *set) {
    FREED char *names = mem_strdup(filter ? filter : default_filter);
    bool all_known = true;
    *set = 0;
    for (char *rest = names, *name; (name = strtok_r(rest, ", ", &rest));) {
        size_t type = find(types, name);
        if (text_equal(name, "guarantee_trade"))
            *set |= 1U << TYPE_FIXED | 1U << TYPE_AUCTION;
        else if (type < types->count && (knows_fenxiao || !text_equal(name, "fenxiao")))
            *set |= UINT64_C(1) << type;
        else
            all_known = false;
    }
    return all_known;
}
