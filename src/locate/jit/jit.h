/* The file that names a process's generated code: a map file or a jitdump. */
#pragma once

#include "base/text_file.h"
#include "locate/binary_set.h"
#include "locate/jit/jitdump.h"

struct jit_file {
	struct mapped_file file;
	struct text_file map;
	struct jitdump dump; /* Empty for a map file. */
};

/* Sets the status, and the binary's jit member and symbols, or its problem. */
void jit_locate(struct binary *binary);
void jit_file_free(struct jit_file *jit); /* Accepts NULL. */
