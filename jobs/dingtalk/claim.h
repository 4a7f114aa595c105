/* claim.h: from a request to its one batch. Blocking; the run's thread only. */
#pragma once

#include "jobs/dingtalk/work.h"

/* Fills `batch` with what the request says, as a batch that is not stored yet. */
bool claim_draft(struct work *work, tide_error *err);
/* Under the lease: stores the draft, or replaces it with the batch that the same request made
 * before, and sets `claim`. If the sheets could not be listed the request is claimed without them,
 * so that its failure is on record, and that batch is taken up once they can be. */
bool claim_batch(struct work *work, tide_error *err);
