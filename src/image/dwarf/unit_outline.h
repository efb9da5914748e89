/*
 * What the entries of an open unit do not say themselves: which entry each stands in, and what the
 * numbers of files mean. It is read as it is needed. Any thread may ask.
 */
#pragma once

#include "image/dwarf/unit.h"

/* The offset of the entry that has this one as a child; 0 if that is the unit's first. */
uint64_t unit_outline_parent(struct unit *unit, uint64_t offset);
/* The path of a file by its number, or NULL. */
const char *unit_outline_file(struct unit *unit, uint64_t number);
/* The text that is kept for an entry. If there is none yet, a copy of text, which may be NULL. */
const char *unit_outline_note(struct unit *unit, uint64_t offset, const char *text);
void unit_outline_free(struct unit_outline *outline); /* Accepts NULL. */
