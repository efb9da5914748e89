/*
 * What was known of a binary when a pack was made. It answers for the binary's status and for the
 * names of its frames, so no file is opened for those. Questions about code still look for one.
 */
#pragma once

#include "image/source_frame.h"
#include "image/symtab.h"
#include "locate/identity.h"

/* As struct frame_name has it, with every inlined function, and still mangled. */
struct packed_name {
	uint64_t offset, address, symbol_offset;
	const struct symbol *symbol;
	const char *label, *sharer;
	uint32_t sharer_count, variant;
	const struct source_frame *chain;
	uint16_t chain_length;
	uint8_t kind; /* Of the frame. */
	bool has_address, is_false_entry;
};

struct packed_binary {
	bool was_sought, is_ruled_out;
	enum binary_status status;
	const char *problem, *doubt, *doubt_remedy;
	bool is_go, is_rust, has_folded_code, has_lines_on_request;
	uint64_t edition, base_address;
	const struct packed_name *names; /* By offset, kind and variant. */
	size_t name_count;
};

/* A frame that the pack does not have gets a name with nothing in it. */
const struct packed_name *packed_name_find(const struct packed_binary *binary, uint64_t offset,
					   uint8_t kind, uint32_t variant);
