/* gateway.h: /router/rest, from an HTTP request to its reply. Loop thread only. */
#pragma once

#include "sandbox/courier.h"
#include "sandbox/taobao/taobao.h"

void gateway_serve(struct taobao *taobao, struct courier *courier, struct http_request *request);
