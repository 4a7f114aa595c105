/* apis.h: the gateway's methods. Each writes the members of its reply, or refuses the call. */
#pragma once

#include "sandbox/taobao/call.h"

bool api_time(struct call *call);
bool api_list(struct call *call); /* By `modified` or by `created`, as `call->api` says. */
bool api_fullinfo(struct call *call);
bool api_bills(struct call *call);
