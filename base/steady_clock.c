#include "base/steady_clock.h"

#include "base/mem.h"

int64_t steady_read(struct steady_state *state, int64_t wall_ms, int64_t monotonic_ms) {
    int64_t step_ms = wall_ms - monotonic_ms - state->offset_ms;
    if (llabs(step_ms - state->step_ms) > STEADY_TOLERANCE_MS || state->step_ms == 0)
        state->doubt_since_ms = monotonic_ms; /* Each new step has to last by itself. */
    bool has_lasted = monotonic_ms - state->doubt_since_ms >= STEADY_DOUBT_MS;
    if (llabs(step_ms) > STEADY_TOLERANCE_MS && !has_lasted) {
        state->step_ms = step_ms;
        return monotonic_ms + state->offset_ms;
    }
    state->offset_ms += step_ms;
    state->step_ms = 0;
    return wall_ms;
}

static struct steady_clock *steady_of(struct clock *clock) {
    return CONTAINER_OF(clock, struct steady_clock, clock);
}

static int64_t steady_wall_ms(struct clock *clock) {
    struct steady_clock *steady = steady_of(clock);
    LOCKED(&steady->mutex);
    int64_t wall_ms = clock_wall_ms(steady->source);
    return steady_read(&steady->state, wall_ms, clock_monotonic_ms(steady->source));
}

static int64_t steady_monotonic_ms(struct clock *clock) {
    return clock_monotonic_ms(steady_of(clock)->source);
}

void steady_clock_init(struct steady_clock *steady, struct clock *source) {
    *steady = (struct steady_clock){
        .clock = {steady_wall_ms, steady_monotonic_ms},
        .source = source,
        .state.offset_ms = clock_wall_ms(source) - clock_monotonic_ms(source),
    };
    sync_init(&steady->mutex, NULL);
}

void steady_clock_destroy(struct steady_clock *steady) {
    sync_destroy(&steady->mutex, NULL);
}

void steady_clock_adopt(struct steady_clock *steady, int64_t offset_ms) {
    LOCKED(&steady->mutex);
    steady->state = (struct steady_state){.offset_ms = offset_ms};
}

int64_t steady_clock_doubt_ms(struct steady_clock *steady) {
    LOCKED(&steady->mutex);
    return steady->state.step_ms;
}
