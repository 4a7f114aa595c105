/* gate.h: lets a fixed number of threads in at once, in the order they came. Any thread. */
#pragma once

#include <stddef.h>

#include "base/cancel.h"

struct gate {
    pthread_mutex_t mutex;
    size_t vacancies;
    struct gate_waiter *queue; /* Empty while there is a vacancy. */
};

void gate_init(struct gate *gate, size_t places);
void gate_destroy(struct gate *gate);
/* False, holding no place, if `deadline` (from sync_deadline) passed or `cancel` was raised. */
bool gate_enter(struct gate *gate, struct cancel *cancel, int64_t deadline);
void gate_leave(struct gate *gate);
