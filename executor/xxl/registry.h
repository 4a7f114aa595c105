/* registry.h: keeps this executor on the admins' list, from its start to the signal that stops it.
 */
#pragma once

#include "executor/tidemark.h"

/* With any module's `env`, before any `serve` begins. */
void registry_note_listening(const tide_env *env, const char *url);
