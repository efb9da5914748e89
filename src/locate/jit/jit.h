/* The file that names a process's generated code: a map file or a jitdump. */
#pragma once

#include "base/text_file.h"
#include "locate/jit/jitdump.h"
#include "locate/locator.h"

struct jit_file {
	struct mapped_file file;
	struct text_file map;
	struct jitdump dump; /* Empty for a map file. */
	struct symtab symbols;
};

/* Sets *out or else perhaps *problem, which the caller then owns. */
enum binary_status jit_locate(const struct sought *sought, struct jit_file **out, char **problem);
void jit_file_free(struct jit_file *jit); /* Accepts NULL. */
