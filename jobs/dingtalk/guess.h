/* guess.h: a first mapping for a sheet, from a sample of its raw rows. Pure. */
#pragma once

#include <jansson.h>

#include "base/zone.h"

/* Takes an array of raw rows, from the top. Returns a new object: `columns`, as the configuration
 * has them, and `notes`, an array of sentences on what a person should look at. It has no columns
 * if the sheet has no header. Every guessed type reads the whole sample. */
json_t *guess_mapping(const json_t *rows, const struct zone *zone);
/* If `other` has the same columns, makes `guess` fit both sheets and returns true. */
bool guess_widen(json_t *guess, const json_t *other);
/* A new array: its notes, and one more if it has no key. */
json_t *guess_notes(const json_t *guess);

/* The letters and digits of `text`, in any script, with `_` between words. The caller frees it. */
char *guess_sql_name(const char *text);
