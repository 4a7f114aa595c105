/* meter.h: counts events in a sliding second. Start with `{0}`. Pure: times never go back. */
#pragma once

#include "base/clock.h"

struct meter {
    int64_t latest_ms;
    int64_t total;
    int32_t counts[SECOND_MS]; /* One for each millisecond, in a ring. */
};

int64_t meter_read(struct meter *meter, int64_t now_ms); /* Events in (now - 1 s, now]. */
int64_t meter_add(struct meter *meter, int64_t now_ms);  /* The same, after adding one. */
