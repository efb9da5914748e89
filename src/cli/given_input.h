/* What -i names: a recording, or an archive, which is unpacked until given_input_close(). */
#pragma once

#include "base/notes.h"
#include "cli/scratch.h"

/* Zeroed means closed. */
struct given_input {
	char *recording;
	char *symfs, *kallsyms, *vmlinux; /* Each NULL unless an archive has it. */
	struct scratch scratch;
};

/* Close it whatever the result. */
bool given_input_open(struct given_input *input, const char *path, struct notes *notes,
		      struct error *err);
void given_input_close(struct given_input *input);
