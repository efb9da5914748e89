/* An image's functions by name, for following a call that names its callee. Any thread may ask. */
#pragma once

#include "image/image.h"
#include "image/symtab.h"

struct definitions;

/* Those that it exports, or with SHT_SYMTAB all. The result lasts until image_close(). */
const struct definitions *definitions_of(struct image *image, uint32_t section_type);
/* The symbols of this name, and those of its clones and versions. They follow each other. */
const struct definition *definitions_find(const struct definitions *definitions, const char *name,
					  size_t *count);

struct definition {
	uint64_t hash; /* Of the name's stem. */
	uint64_t address;
	bool is_ifunc;
};
