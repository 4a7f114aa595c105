/* intake.h: turns admins' requests into runs, each at most once. Any thread but the loop's. */
#pragma once

#include "executor/xxl/request.h"

struct intake;

struct intake *intake_new(void);
void intake_free(struct intake *intake);

/* Returns the reply for the admin, once whatever it says has been committed. */
json_t *intake_submit(struct intake *intake, const tide_env *env, struct xxl_request *request);
