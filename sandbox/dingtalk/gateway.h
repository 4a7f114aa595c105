/* gateway.h: /v1.0/ and /v2.0/, from an HTTP request to its reply. Loop thread only. */
#pragma once

#include "sandbox/courier.h"
#include "sandbox/dingtalk/dingtalk.h"

void dingtalk_serve(struct dingtalk *dingtalk, struct courier *courier,
                    struct http_request *request);
