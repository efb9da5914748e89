/* The sealed symbol tables of an image. They last while the images that they came from are open. */
#pragma once

#include "image/image.h"
#include "image/symtab.h"

enum image_role {
	IMAGE_PROGRAM,
	IMAGE_KERNEL,
	IMAGE_MODULE,
};

struct symbol_sources {
	struct image *code, *debug_file; /* Either may be NULL. */
	enum image_role role;
};

/* The functions; NULL if the code is stripped, and it is worth looking for a debug file. */
const struct symtab *image_own_functions(struct image *code, enum image_role role);
/* Those of stripped or missing code. NULL if there is no file at all. */
const struct symtab *image_stripped_functions(const struct symbol_sources *sources);
/* The same into the caller's table, not sealed. What that holds stays if no file lists them all. */
void symtab_add_stripped(struct symtab *tab, const struct symbol_sources *sources);

const struct symtab *image_variables(const struct symbol_sources *sources);
