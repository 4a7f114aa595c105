/* results.h: tells the admins how their runs ended.
 *
 * The node that took a run sends its result, wherever it ran, and another takes that over if the
 * node goes. A result is marked as sent only after an admin has accepted it: a crash in between
 * repeats it, and the admin ignores the repeat. One thread, except where it says otherwise. */
#pragma once

#include "executor/tidemark.h"

struct results;

struct results *results_new(void);
void results_free(struct results *results);

/* Any thread. An admin has spoken the protocol that follows 3.4, so try its form of list first. */
void results_expect_new_protocol(struct results *results);

void results_serve(struct results *results, const tide_env *env); /* As a module's `serve`. */
/* Sends each admin an empty list, which tries the address and the token and changes nothing. */
void results_check(struct results *results, const tide_env *env, tide_report *report);
