/* courier.h: carries the alarms of one channel, at least once each. One thread at a time. */
#pragma once

#include "scheduler/alarms/standing.h"

struct courier;

struct courier *courier_new(struct http_client *http); /* Borrows `http`. */
void courier_free(struct courier *courier);

/* Sends what is waiting, if the channel may be sent to now. Logs what goes wrong. */
void courier_do_round(struct courier *courier, const tide_env *env, const struct channel *channel);
/* Sends a test message at once, whatever is waiting, unless that would exceed the channel's rate.
 */
bool courier_send_test(struct courier *courier, const tide_env *env, const struct channel *channel,
                       tide_error *err);
