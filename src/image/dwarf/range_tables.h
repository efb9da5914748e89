/* A huge compressed .debug_rnglists. It has a table for each unit, and only those in use are
 * inflated. */
#pragma once

#include "base/cursor.h"

struct range_tables;

/* NULL if there is no room, or the data is damaged or has millions of tables. It borrows packed. */
struct range_tables *range_tables_open(struct bytes packed, uint64_t size, bool is_mapped,
				       bool swap);
void range_tables_free(struct range_tables *tables); /* Accepts NULL. */
/* What has not been asked for reads as zeros. */
struct bytes range_tables_bytes(const struct range_tables *tables);
/*
 * From an offset of the section to the end of its table, for any thread. False once so many tables
 * have been asked for that the caller had better inflate the whole section.
 */
bool range_tables_find(struct range_tables *tables, uint64_t offset, struct cursor *out);
