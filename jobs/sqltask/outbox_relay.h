/* outbox_relay.h: LocalMessageRelayJobHandler, which delivers a datasource's local_message. */
#pragma once

#include "executor/tidemark.h"

extern const tide_handler outbox_relay_handler;
