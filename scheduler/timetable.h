/* timetable.h: a node's jobs in memory, by due time: the journal's source of fires. */
#pragma once

#include "executor/journal.h"

struct fire_source *timetable_new(void);
void timetable_free(struct fire_source *source); /* After the journal has stopped. */
