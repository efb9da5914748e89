/* An input as plain files. An archive or a compressed file is unpacked until it is closed. */
#pragma once

#include "base/notes.h"
#include "locate/binary_set.h"

/* Zeroed means closed. */
struct unpacked_input {
	char *recording;
	char *symfs, *kallsyms, *vmlinux; /* Each NULL unless an archive has it. */
	char *folder;			  /* That holds them all; NULL if nothing was unpacked. */
};

/*
 * folder is where to unpack, in a scratch folder; it does not exist yet. With NULL, the file is
 * taken as it is. name is for messages. Close the input whatever the result.
 */
bool unpacked_input_open(struct unpacked_input *input, const char *path, const char *name,
			 const char *folder, struct notes *notes, struct error *err);
void unpacked_input_close(struct unpacked_input *input);
/* Closes it, but leaves its files until the scratch folder goes. */
void unpacked_input_forget(struct unpacked_input *input);

/* An archive's files come before a symfs, and after a kernel that the user names. */
void unpacked_input_add_lookups(const struct unpacked_input *input, struct lookup_options *options);
/* Has an error name the input by this name, and not by its temporary copy's. */
void unpacked_input_rename_in(const struct unpacked_input *input, const char *name,
			      struct error *err);
