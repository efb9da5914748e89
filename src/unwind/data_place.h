/* What a sample's data address lies in. Any thread may ask. */
#pragma once

#include "process/machine.h"

struct data_place {
	struct binary *binary;	/* NULL outside every mapping. */
	uint64_t offset;	/* In the binary; the address itself if there is none. */
	bool is_shared;		/* It is the same memory in every process that has it. */
	bool is_shared_mapping; /* That is because they asked for it, with MAP_SHARED. */
};

struct data_name {
	const struct symbol *symbol; /* NULL if none covers the place. */
	uint64_t offset;	     /* Into the symbol. */
	bool is_function;
};

/* As in perf, only the kernel's own memory is known for an access that the kernel made. */
struct data_place data_place_find(const struct address_view *view, enum cpu_mode mode,
				  uint64_t address);
struct data_name data_place_name(const struct data_place *place);
