#include "sandbox/meter.h"

#include "base/mem.h"

int64_t meter_read(struct meter *meter, int64_t now_ms) {
    for (int64_t ms = MAX(meter->latest_ms, now_ms - SECOND_MS) + 1; ms <= now_ms; ms++) {
        meter->total -= meter->counts[ms % SECOND_MS];
        meter->counts[ms % SECOND_MS] = 0;
    }
    meter->latest_ms = now_ms;
    return meter->total;
}

int64_t meter_add(struct meter *meter, int64_t now_ms) {
    meter_read(meter, now_ms);
    meter->counts[now_ms % SECOND_MS]++;
    return ++meter->total;
}
