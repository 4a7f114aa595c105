/* timetable.h: the jobs in memory, by due time: the journal's source of fires. */
#pragma once

#include "executor/journal.h"

struct fire_source *timetable_new(struct host *host);
void timetable_free(struct fire_source *source); /* After the journal has stopped. */
