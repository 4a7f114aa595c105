#include "base/clock.h"

#include <time.h>

#include "base/mem.h"

static int64_t read_ms(clockid_t id) {
    struct timespec now;
    if (clock_gettime(id, &now) != 0)
        abort(); /* Linux has both of the clocks that we ask for. */
    return now.tv_sec * SECOND_MS + now.tv_nsec / 1000000;
}

static int64_t system_wall_ms(UNUSED struct clock *clock) {
    return read_ms(CLOCK_REALTIME);
}

static int64_t system_monotonic_ms(UNUSED struct clock *clock) {
    return read_ms(CLOCK_BOOTTIME);
}

struct clock *clock_system(void) {
    static struct clock system = {system_wall_ms, system_monotonic_ms};
    return &system;
}
