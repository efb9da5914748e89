/*
 * A unit's line table. Its program is run once, keeping only every so many rows; a lookup runs it
 * again from the nearest of those.
 */
#pragma once

#include "image/dwarf/unit.h"
#include "image/source_frame.h"

struct line_table;

/* Empty if the unit has none that can be read. Borrows the unit, which must be open. */
struct line_table *line_table_read(const struct unit *unit);
/* The same with no rows, for line_table_file(). */
struct line_table *line_table_read_files(const struct unit *unit);
void line_table_free(struct line_table *table); /* Accepts NULL. */

/* Sets the frame's file, line and discriminator. False if no row covers the address. */
bool line_table_find(struct line_table *table, uint64_t address, struct source_frame *frame);
/* The path of a file by its number, or NULL. */
const char *line_table_file(struct line_table *table, uint64_t number);
/* In .debug_line. */
size_t line_table_size(const struct line_table *table);
/* Adds the ranges that have rows, each with this value. */
void line_table_add_ranges(const struct line_table *table, struct range_index *index, size_t value);
