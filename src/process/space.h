/*
 * An address space, as a persistent tree. Whoever holds a version may read it from any thread and
 * sees no later change; versions share what they have in common, so a fork or one more mapping
 * costs little. Holding, releasing and mapping are for the thread that replays records.
 */
#pragma once

#include "locate/binary.h"

struct mapping {
	uint64_t start, end;
	uint64_t offset; /* In the binary, of start. */
	struct binary *binary;
	bool is_executable;
	bool is_readable, is_writable,
		is_shared; /* Only of what a record has mapped for a process. */
	bool is_moved;	   /* Anonymous memory that is taken for a copy of the code. */
};

/* NULL is the empty space. */
struct space {
	struct mapping mapping;
	struct space *below, *above;
	uint32_t priority, holders;
};

struct space *space_hold(struct space *space);
void space_release(struct space *space);
/* Trades a held version for one in which the mapping has replaced whatever it overlaps. */
struct space *space_map(struct space *space, struct mapping mapping);
struct space *space_unmap(struct space *space, uint64_t start, uint64_t end);

/* The first mapping that ends after the address, or NULL. */
const struct mapping *space_find_from(const struct space *space, uint64_t address);

static inline const struct mapping *space_find(const struct space *space, uint64_t address)
{
	while (space) {
		if (address < space->mapping.start)
			space = space->below;
		else if (address >= space->mapping.end)
			space = space->above;
		else
			return &space->mapping;
	}
	return NULL;
}
