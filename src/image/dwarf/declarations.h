/*
 * Where a function is declared, which tells apart the inlined functions that share a name. Each is
 * given by the offset of any of its entries in a unit. Any thread may ask.
 */
#pragma once

#include "image/dwarf/unit.h"

/* The same for one declaration in all units, and in all builds of one source. 0 if unknown. */
uint32_t declaration_number(struct unit *unit, uint64_t offset);
/*
 * The namespaces, types and functions around it, as in "main::{lambda:12}". NULL if there are none,
 * or a linkage name has them. It lasts as long as the unit.
 */
const char *declaration_scope(struct unit *unit, uint64_t offset);
