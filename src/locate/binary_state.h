/* What has been found for a binary. Only locate/ includes this. */
#pragma once

#include "image/code/found_functions.h"
#include "image/image_lines.h"
#include "locate/evidence/doubt.h"
#include "locate/jit/jit.h"
#include "locate/kernel/kernel_part.h"

struct binary_state {
	struct sought sought;
	struct mapping_evidence evidence;
	struct kernel_part *kernel_part; /* Of the kernel, a module or a BPF program. */

	struct once locating;
	enum binary_status status;
	char *problem;
	struct image *image; /* The kernel part's, if there is one. */
	struct jit_file *jit;

	struct once locating_debug_file;
	struct image *debug_file;

	struct once reading_linker;
	bool may_have_folded_code;

	struct once reading_symbols;
	const struct symtab *symbols;
	struct symtab *recorded_symbols; /* With names from the recording, so not shared. */

	struct once finding_functions;
	struct found_functions found_functions;

	struct once reading_variables;
	const struct symtab *variables;

	struct once opening_lines;
	struct image *image_with_lines;
	struct image_lines *lines;
	struct outside_lines *outside_lines;

	struct once warming_symbols, warming_lines;
	struct demangled_names *own_spellings; /* NULL unless it has such; see android.h. */
};
