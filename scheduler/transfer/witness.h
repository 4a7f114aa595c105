/* witness.h: xxl-job's tables name no time zone, but they do hold the instant at which each started
 * job is next due. That shows whether its schedule is being read as the admin read it. Pure. */
#pragma once

#include "scheduler/job.h"
#include "scheduler/transfer/source.h"

enum { WITNESS_OFFSETS = (12 + 14) * 4 + 1 }; /* From -12:00 to +14:00, by quarters of an hour. */

/* Start with zeroes. */
struct witness {
    size_t heard, objections;
    size_t fits[WITNESS_OFFSETS]; /* How many due times each offset from UTC would explain. */
};

/* Returns false if xxl-job's next due time for the job is none of `job`'s fires. */
bool witness_hear(struct witness *witness, const struct job *job, const struct source_job *theirs);
/* Fails, naming the offset, if some have objected and another zone would explain them all. */
bool witness_trusts_zone(const struct witness *witness, tide_error *err);
